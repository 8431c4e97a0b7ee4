package controllers

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "assay.dev/assay/api/v1alpha1"
	"assay.dev/assay/internal/evidence"
	"assay.dev/assay/internal/plan"
	"assay.dev/assay/internal/result"
)

// startTest takes a Run that names a test through the queue to its Job.
func (r *runReconciler) startTest(ctx context.Context, run *api.Run) (time.Duration, error) {
	p, obstacle := plan.Build(ctx, NewLookup(r.cluster, run.Namespace), run, r.Plan)
	if obstacle != nil {
		// The cache may be behind the edit that mends it.
		p, obstacle = plan.Build(ctx, NewLookup(r.live, run.Namespace), run, r.Plan)
	}
	setDeadline(run, testTimeout(p))
	stop, err := r.interruption(ctx, run)
	if err != nil {
		return 0, err
	}
	if stop == nil && obstacle == nil && r.queue.admit(ticketFor(run, p.Project), r.projectLimit(ctx, p)) {
		return r.launch(ctx, run)
	}
	if err := r.labelWaiting(ctx, run); err != nil {
		return 0, err
	}
	switch {
	case stop != nil:
		refuse(run, *stop)
		return 0, nil
	case obstacle != nil:
		r.queue.release(client.ObjectKeyFromObject(run))
		return r.obstructed(run, obstacle)
	default:
		show(run, reasonWaiting, "Waiting for a free slot.")
		return until(run.Status.Deadline.Time), nil
	}
}

func testTimeout(p *plan.Plan) time.Duration {
	if p == nil {
		return defaultTestTimeout
	}
	return max(defaultTestTimeout, p.LongestRun()+startAllowance)
}

func (r *runReconciler) projectLimit(ctx context.Context, p *plan.Plan) int {
	var project api.Project
	if found, _ := get(ctx, r.cluster, p.Namespace, p.Project, &project); !found && p.Project != "" {
		// The cache has yet to see it: assume the strictest cap until it does.
		return 1
	}
	return int(project.Spec.MaxConcurrentRuns)
}

// labelWaiting labels a Run that cannot start yet with as much as is known of its target.
func (r *runReconciler) labelWaiting(ctx context.Context, run *api.Run) error {
	if batchOf(run) != nil {
		return nil
	}
	names := map[api.Kind]string{}
	lookup := NewLookup(r.cluster, run.Namespace)
	for ref := run.Spec.Target(); ref.Name != "" && ref.Kind != api.KindRun; {
		names[ref.Kind] = ref.Name
		definition, err := lookup.Find(ctx, ref)
		if err != nil {
			return err
		}
		if definition == nil {
			break
		}
		ref = definition.Parent()
	}
	return r.patchMetadata(ctx, run, func(run *api.Run) { run.Label(names[api.KindProject], names[api.KindModule]) })
}

// launch freezes the plan from uncached reads, so that a test edited just before its Run is run as edited.
func (r *runReconciler) launch(ctx context.Context, run *api.Run) (time.Duration, error) {
	p, err := plan.Build(ctx, NewLookup(r.live, run.Namespace), run, r.Plan)
	if err == nil {
		storeCtx, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		_, err = r.Store.Start(storeCtx, run, p)
	}
	if err != nil {
		if err := r.labelWaiting(ctx, run); err != nil {
			return 0, err
		}
		return r.obstructed(run, err)
	}
	if err := r.markStarted(ctx, run, p.Project, p.Module); err != nil {
		return 0, err
	}
	return r.createJob(ctx, run, p)
}

func (r *runReconciler) createJob(ctx context.Context, run *api.Run, p *plan.Plan) (time.Duration, error) {
	run.Status.StartTime = cmp.Or(run.Status.StartTime, new(metav1.NowMicro()))
	err := client.IgnoreAlreadyExists(r.cluster.Create(ctx, newJob(&r.Config, run, p, run.Status.Deadline.Time)))
	// An admission webhook that cannot be reached is an internal error.
	if isDenial(err) || apierrors.IsInternalError(err) {
		return r.endure(ctx, run, refused(err.Error(), r.Timing)), nil
	}
	if err != nil {
		return 0, err
	}
	r.showStarted(run)
	return poll, nil
}

func (r *runReconciler) showStarted(run *api.Run) {
	run.Status.JobName = jobName(run)
	message := "Running in job/" + run.Status.JobName
	if note := r.Gateway.Note(run); note != "" {
		message += ": " + strings.TrimSuffix(note, ".")
	}
	show(run, reasonStarted, message+".")
}

// followTest waits for the result of a test that has started, and ends it if none can come.
func (r *runReconciler) followTest(ctx context.Context, run *api.Run) (time.Duration, error) {
	run.Status.StartTime = cmp.Or(run.Status.StartTime, new(metav1.NowMicro()))
	if run.Status.Deadline == nil {
		setDeadline(run, defaultTestTimeout)
	}
	stored, storeErr := r.storedResult(ctx, run)
	if storeErr == nil {
		r.showResult(run, stored)
		return 0, nil
	}
	storeIsAway := !errors.Is(storeErr, evidence.ErrAbsent)
	if storeIsAway && run.Status.Reason != result.ReasonStoreUnavailable {
		showObstacle(run, storeErr)
	}
	stop, err := r.interruption(ctx, run)
	switch {
	case err != nil:
		return 0, err
	case stop != nil:
		r.interrupt(ctx, run, &result.Result{Verdict: *stop})
		return 0, nil
	case storeIsAway:
		// Whatever became of the pod, its result may be in there.
		return poll, nil
	default:
		return r.watchJob(ctx, run)
	}
}

func (r *runReconciler) watchJob(ctx context.Context, run *api.Run) (time.Duration, error) {
	var job batchv1.Job
	found, err := get(ctx, r.cluster, run.Namespace, jobName(run), &job)
	if !found && err == nil {
		found, err = get(ctx, r.live, run.Namespace, jobName(run), &job)
	}
	if err != nil {
		return 0, err
	}
	if !found {
		return r.withoutJob(ctx, run)
	}
	var pods corev1.PodList
	if err := r.cluster.List(ctx, &pods, client.InNamespace(run.Namespace), client.MatchingFields{indexJob: job.Name}); err != nil {
		return 0, err
	}
	again, refusal := until(run.Status.Deadline.Time), ""
	if len(pods.Items) == 0 {
		again = 2 * poll
		if refusal, err = r.podRefusal(ctx, &job); err != nil {
			return 0, err
		}
	}
	if found := diagnose(&job, pods.Items, refusal, r.Timing); found != nil {
		run.Status.JobName = job.Name
		return r.endure(ctx, run, found), nil
	}
	r.showStarted(run)
	return again, nil
}

// withoutJob creates the Job only if it never existed: the operator stopped, or was refused, just before.
func (r *runReconciler) withoutJob(ctx context.Context, run *api.Run) (time.Duration, error) {
	storeCtx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	claimed, err := r.Store.Claimed(storeCtx, run)
	if err != nil {
		return showObstacle(run, err), nil
	}
	if claimed || run.Status.JobName != "" {
		return r.endure(ctx, run, fatal(result.ReasonPodLost, "The test's Job was deleted before it had a result: run the test again.")), nil
	}
	session, err := r.Store.Resume(storeCtx, run)
	if errors.Is(err, evidence.ErrAbsent) {
		return r.endure(ctx, run, fatal(result.ReasonResultMissing, "The Run's plan is no longer in the evidence store: run the test again.")), nil
	}
	if err != nil {
		return showObstacle(run, err), nil
	}
	return r.createJob(ctx, run, session.Plan)
}

// podRefusal finds why a Job has no pod, which only its events say.
func (r *runReconciler) podRefusal(ctx context.Context, job *batchv1.Job) (string, error) {
	if time.Since(job.CreationTimestamp.Time) < 2*time.Second {
		return "", nil
	}
	var events corev1.EventList
	err := r.live.List(ctx, &events, client.InNamespace(job.Namespace), client.MatchingFields{"involvedObject.uid": string(job.UID), "reason": "FailedCreate"})
	if err != nil || len(events.Items) == 0 {
		return "", err
	}
	// Names end in a timestamp, and lists are sorted by name.
	return events.Items[len(events.Items)-1].Message, nil
}

// endure shows a trouble while it may pass, and ends the Run when it has not.
func (r *runReconciler) endure(ctx context.Context, run *api.Run, found *trouble) time.Duration {
	if time.Since(run.Status.StartTime.Time) < found.patience {
		// Kubernetes words each retry a little differently, which is not worth a write.
		if run.Status.Reason != found.Reason {
			showObstacle(run, found.Verdict)
		}
		return 2 * poll
	}
	if err := r.conclude(ctx, run, &result.Result{Verdict: found.Verdict}); err != nil {
		return showObstacle(run, err)
	}
	return 0
}
