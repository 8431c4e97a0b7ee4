package dialogue

import (
	"context"
	"fmt"
	"time"

	"assay.dev/assay/engines"
	"assay.dev/assay/internal/judge"
	"assay.dev/assay/internal/result"
	"assay.dev/assay/internal/secret"
)

// maxJudged is as much as the judge is shown uncut.
const maxJudged = 100_000

// Rule has the judge decide every statement about a dialogue in one call. Nothing holds of a dialogue
// that it could not read to the end, since the fault may lie in what was cut.
func Rule(ctx context.Context, env engines.Env, guidance string, turns []result.Turn, statements []judge.Statement) ([]result.Check, error) {
	c := judge.Case{Guidance: guidance, Date: time.Now()}
	for _, statement := range statements {
		statement.Text = env.Secrets.Redact(secret.Replace(statement.Text, map[string]string{"{{run.id}}": env.Plan.RunID}))
		c.Statements = append(c.Statements, statement)
	}
	size := 0
	for i, turn := range turns {
		size += len(turn.Message) + len(turn.Reply)
		c.Exhibits = append(c.Exhibits,
			judge.Exhibit{Heading: fmt.Sprintf("Message %d, from the user", i+1), Text: turn.Message, Key: true},
			judge.Exhibit{Heading: fmt.Sprintf("Reply %d, from the assistant", i+1), Text: turn.Reply, Key: true})
	}
	checks, err := judge.Judge{Client: env.Judge, Model: env.Plan.Judge, MinTokens: env.Plan.JudgeMaxTokens}.Rule(ctx, c)
	for i := range checks {
		check := &checks[i]
		if check.Reason = env.Secrets.Redact(check.Reason); check.Passed && size > maxJudged {
			check.Passed, check.Inconclusive = false, true
			check.Reason = fmt.Sprintf("The dialogue takes %d KB, and only %d KB can be judged: lower maxTurns.", size/1000, maxJudged/1000)
		}
	}
	return checks, err
}
