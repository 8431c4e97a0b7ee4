package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	api "assay.dev/assay/api/v1alpha1"
	"assay.dev/assay/engines"
	"assay.dev/assay/internal/dataset"
	"assay.dev/assay/internal/judge"
	"assay.dev/assay/internal/metric"
	"assay.dev/assay/internal/payload"
	"assay.dev/assay/internal/result"
	"assay.dev/assay/internal/secret"
	"assay.dev/assay/internal/target"
)

// scorer scores single rows. It is safe for concurrent use.
type scorer struct {
	specs []api.Metric
	// blank holds each metric's name and weight, and exact the metrics that need no judge, by index.
	blank     []result.MetricScore
	exact     map[int]metric.Exact
	judge     judge.Judge
	filler    payload.Filler
	threshold float64
}

// outcome is a row's evidence, redacted, with the verdict behind its Error if it has one.
type outcome struct {
	result.Row
	cause result.Verdict
}

func newScorer(env engines.Env) (*scorer, error) {
	p := env.Plan
	address, err := payload.Outline(p.BaseURL, string(*p.Target.Address()))
	if err != nil {
		return nil, err
	}
	s := &scorer{
		specs: p.Eval.Metrics, blank: blankScores(p.Eval.Metrics), exact: map[int]metric.Exact{}, threshold: p.Threshold,
		judge:  judge.Judge{Client: env.Judge, Model: p.Judge, MinTokens: p.JudgeMaxTokens},
		filler: payload.Filler{Secrets: env.Secrets, Scope: secret.Scope{RunID: p.RunID, Host: address.Hostname()}},
	}
	for i, spec := range s.specs {
		if spec.Judged() {
			continue
		}
		if s.exact[i], err = metric.New(spec); err != nil {
			return nil, result.Error(result.ReasonInvalidSpec, "Correct the metric %s: %v.", s.blank[i].Metric, err)
		}
	}
	return s, nil
}

func blankScores(specs []api.Metric) []result.MetricScore {
	all, seen := map[string]int{}, map[string]int{}
	for _, spec := range specs {
		all[spec.Type]++
	}
	scores := make([]result.MetricScore, len(specs))
	for i, spec := range specs {
		scores[i] = result.MetricScore{Metric: spec.Type, Weight: cmp.Or(spec.Weight, 1)}
		if seen[spec.Type]++; all[spec.Type] > 1 {
			scores[i].Metric = fmt.Sprint(spec.Type, " ", seen[spec.Type])
		}
	}
	return scores
}

func (s *scorer) score(ctx context.Context, product target.Target, row dataset.Row) outcome {
	checks, specs, err := s.fill(row)
	if err != nil {
		return s.outcome(row, target.Reply{}, nil, err)
	}
	reply, err := ask(ctx, product, row)
	var scores []result.MetricScore
	if err == nil {
		scores, err = s.grade(ctx, row, reply, checks, specs)
	}
	if err != nil && ctx.Err() != nil {
		err = errEnded
	}
	return s.outcome(row, reply, scores, err)
}

func (s *scorer) skip(row dataset.Row, cause error) outcome {
	return s.outcome(row, target.Reply{}, nil, cause)
}

func ask(ctx context.Context, product target.Target, row dataset.Row) (target.Reply, error) {
	conversation, err := product.Open(ctx, row.Cells)
	if err != nil {
		return target.Reply{}, err
	}
	defer conversation.Close()
	reply, err := conversation.Send(ctx, row.Cells[dataset.Input])
	if err != nil {
		return target.Reply{}, err
	}
	return reply, nil
}

// fill puts a row's cells into the metrics. A metric with nothing to compare with would pass anything,
// so such a row cannot be scored.
func (s *scorer) fill(row dataset.Row) (map[int]metric.Check, []api.Metric, error) {
	filler, blankCell := s.filler, ""
	filler.Lookup = func(name string) (any, bool) {
		column, isColumn := strings.CutPrefix(name, "row.")
		cell, found := row.Cells[column]
		if !found || !isColumn && name != dataset.Input {
			return nil, false
		}
		if strings.TrimSpace(cell) == "" {
			blankCell = column
		}
		return cell, true
	}
	checks, specs := map[int]metric.Check{}, slices.Clone(s.specs)
	for i, spec := range specs {
		if spec.NeedsExpected() {
			filler.Lookup("row." + dataset.Expected)
		}
		var err error
		if spec.Judged() {
			specs[i].Criteria, err = filler.Text(spec.Criteria)
		} else {
			checks[i], err = s.exact[i].For(filler, row.Cells[dataset.Expected])
		}
		switch _, inTest := errors.AsType[result.Verdict](err); {
		case blankCell != "":
			return nil, nil, result.Error(result.ReasonDatasetInvalid, "The metric %s needs the column %q, which is empty in this row: fill it in.", s.blank[i].Metric, blankCell)
		case inTest:
			return nil, nil, result.Error(result.ReasonInvalidSpec, "In the metric %s, %v", s.blank[i].Metric, err)
		case err != nil:
			return nil, nil, result.Error(result.ReasonDatasetInvalid, "The metric %s cannot be used on this row, since %v: correct the row.", s.blank[i].Metric, err)
		}
	}
	return checks, specs, nil
}

// grade makes at most one call to the judge.
func (s *scorer) grade(ctx context.Context, row dataset.Row, reply target.Reply, checks map[int]metric.Check, specs []api.Metric) ([]result.MetricScore, error) {
	scores := slices.Clone(s.blank)
	var judged []api.Metric
	var places []int
	for i, spec := range specs {
		switch {
		case !spec.Judged():
			err := checks[i](reply)
			if _, undecided := errors.AsType[result.Verdict](err); undecided {
				return nil, err
			} else if err != nil {
				scores[i].Reason = err.Error()
			} else {
				scores[i].Score = 1
			}
		case len(reply.Contexts) == 0 && (spec.Type == api.MetricContextPrecision || spec.Type == api.MetricContextRecall):
			scores[i].Reason = "The target's contexts matched no passage."
		default:
			judged, places = append(judged, spec), append(places, i)
		}
	}
	if len(judged) == 0 {
		return scores, nil
	}
	answer := judge.Answer{Input: row.Cells[dataset.Input], Expected: row.Cells[dataset.Expected], Reply: reply.Text, Passages: reply.Contexts}
	// The client redacts too, but a secret of several lines is not found once each line is quoted.
	grades, err := s.judge.Grade(ctx, secret.Redacted(s.filler.Secrets, answer), secret.Redacted(s.filler.Secrets, judged))
	if err != nil {
		return nil, err
	}
	for i, grade := range grades {
		score := &scores[places[i]]
		if grade.Inconclusive {
			return nil, result.Error(result.ReasonCheckInconclusive,
				"The judge could not grade %s; ask only for what the row and its reply can show. It said: %s", score.Metric, grade.Reason)
		}
		score.Score, score.Reason = grade.Score, grade.Reason
	}
	return scores, nil
}

// outcome scores 0 a row whose target failed, and leaves unscored one that met any other error.
func (s *scorer) outcome(row dataset.Row, reply target.Reply, scores []result.MetricScore, err error) outcome {
	o := outcome{Row: result.Row{
		Number: row.Number, Input: row.Cells[dataset.Input], Expected: row.Cells[dataset.Expected],
		Reply: reply.Text, Contexts: reply.Contexts, Millis: reply.Latency.Milliseconds(), Scores: scores,
	}}
	if err != nil {
		o.cause = result.Of(err)
		o.Error, o.Unscored = o.cause.Message, o.cause.Phase != api.PhaseFailed
	} else {
		o.Score = weightedMean(scores)
		o.Passed = result.Reaches(o.Score, s.threshold)
	}
	o.Row = cut(secret.Redacted(s.filler.Secrets, o.Row), fileText)
	return o
}

func weightedMean(scores []result.MetricScore) float64 {
	var sum, weights float64
	for _, score := range scores {
		sum, weights = sum+score.Weight*score.Score, weights+score.Weight
	}
	return sum / weights
}

// means counts a row that has no scores as 0 on each metric.
func (s *scorer) means(rows []result.Row) []result.MetricScore {
	means := slices.Clone(s.blank)
	for i := range means {
		for _, row := range rows {
			if row.Scores != nil {
				means[i].Score += row.Scores[i].Score
			}
		}
		means[i].Score /= float64(len(rows))
	}
	return means
}
