package controllers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	api "assay.dev/assay/api/v1alpha1"
	"assay.dev/assay/internal/notify"
	"assay.dev/assay/internal/plan"
	"assay.dev/assay/internal/result"
)

// Alerts' addresses and the webhook's token are read by name; the operator cannot list Secrets.
// +kubebuilder:rbac:groups="",resources=secrets;configmaps,verbs=get

const (
	// annotationAlerts holds a Run's deliveries. It is not in the bucket, whose outage deserves an alert.
	annotationAlerts = "assay.dev/alerts"
	// alertWindow is how long after a verdict its alert is still worth sending.
	alertWindow   = time.Hour
	longestResend = 5 * time.Minute
)

// deliveries is how far the alert for one verdict has come.
type deliveries struct {
	Phase    api.Phase `json:"phase"`
	Previous api.Phase `json:"previous,omitempty"`
	// Sent holds a hash of each destination that has it.
	Sent []string `json:"sent,omitempty"`
	Done bool     `json:"done,omitempty"`
}

func deliveriesOf(run *api.Run) (state deliveries) {
	_ = json.Unmarshal([]byte(run.Annotations[annotationAlerts]), &state)
	return state
}

type alertReconciler struct {
	cluster client.Client
	live    client.Reader
	events  events.EventRecorder
	sender  notify.Sender
}

func setupAlerts(manager ctrl.Manager, config Config) error {
	return ctrl.NewControllerManagedBy(manager).Named("alert").
		For(&api.Run{}, builder.WithPredicates(predicate.NewPredicateFuncs(func(object client.Object) bool {
			run, ok := object.(*api.Run)
			return ok && mayOweAlert(run)
		}))).
		WithOptions(controller.Options{MaxConcurrentReconciles: 8}).
		Complete(&alertReconciler{cluster: manager.GetClient(), live: manager.GetAPIReader(), events: manager.GetEventRecorder("assay"), sender: config.Notifier})
}

func mayOweAlert(run *api.Run) bool {
	if !result.JudgesEnvironment(run) || run.Labels[api.LabelBatch] != "" || isRestored(run) || time.Since(verdictTime(run)) > alertWindow {
		return false
	}
	state := deliveriesOf(run)
	return !state.Done || state.Phase != run.Status.EffectivePhase
}

// verdictTime is when the Run ended, or was last overridden.
func verdictTime(run *api.Run) time.Time {
	if passed := meta.FindStatusCondition(run.Status.Conditions, api.ConditionPassed); passed != nil && passed.LastTransitionTime.After(run.Status.EndTime.Time) {
		return passed.LastTransitionTime.Time
	}
	return run.Status.EndTime.Time
}

// Reconcile sends a Run's verdict to each destination that wants it and has not had it.
func (r *alertReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var run api.Run
	if found, err := get(ctx, r.cluster, request.Namespace, request.Name, &run); !found || !mayOweAlert(&run) {
		return ctrl.Result{}, err
	}
	project, err := r.projectToTell(ctx, &run)
	if project == nil {
		return ctrl.Result{}, err
	}
	// The cache may not show the last delivery yet.
	var current api.Run
	if found, err := get(ctx, r.live, request.Namespace, request.Name, &current); !found || !mayOweAlert(&current) {
		return ctrl.Result{}, err
	}
	state, err := r.resume(ctx, &current)
	if err != nil {
		return ctrl.Result{}, err
	}
	var again time.Duration
	if !state.Done {
		again = r.deliver(ctx, &current, project, &state)
	}
	// An operator that is stopping must still note what it has sent.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	return ctrl.Result{RequeueAfter: again}, client.IgnoreNotFound(r.save(ctx, &current, state))
}

// projectToTell is nil if the Run's project has no notifications, or its test is quarantined.
func (r *alertReconciler) projectToTell(ctx context.Context, run *api.Run) (*api.Project, error) {
	lookup := NewLookup(r.cluster, run.Namespace)
	target, err := lookup.Find(ctx, historyOf(run))
	if test, ok := target.(*api.TestCase); err != nil || ok && test.Spec.Quarantined {
		return nil, err
	}
	var project *api.Project
	if target != nil {
		project, _ = plan.ProjectOf(ctx, lookup, target)
	}
	if project == nil || len(project.Spec.Notifications) == 0 {
		return nil, nil //nolint:nilnil // Nobody is to be told.
	}
	return project, nil
}

// resume returns the deliveries of the Run's current verdict, which an override starts afresh.
func (r *alertReconciler) resume(ctx context.Context, run *api.Run) (deliveries, error) {
	before := deliveriesOf(run)
	if before.Phase == run.Status.EffectivePhase {
		return before, nil
	}
	state := deliveries{Phase: run.Status.EffectivePhase, Previous: before.Phase}
	peers, err := runsBy(ctx, r.cluster, run.Namespace, indexTarget, historyOf(run).String())
	peers = slices.DeleteFunc(peers, func(peer *api.Run) bool {
		return peer.Spec.Target() != run.Spec.Target() || peer.Labels[api.LabelBatch] != "" || peer.UID == run.UID || !peer.Finished()
	})
	if before.Phase != "" {
		// Overriding an old Run says nothing of how things stand now.
		latest := result.LatestByEnvironment(peers)[run.Spec.Environment]
		state.Done = latest != nil && run.Status.EndTime.Before(latest.Status.EndTime)
		return state, err
	}
	earlier := slices.DeleteFunc(peers, func(peer *api.Run) bool { return !peer.Status.EndTime.Before(run.Status.EndTime) })
	if previous := result.LatestByEnvironment(earlier)[run.Spec.Environment]; previous != nil {
		state.Previous = previous.Status.EffectivePhase
	} else if run.Spec.FailedFrom != "" {
		state.Previous = api.PhaseFailed
	}
	return state, err
}

// deliver returns when to try again, or zero when every destination has the alert.
func (r *alertReconciler) deliver(ctx context.Context, run *api.Run, project *api.Project, state *deliveries) (again time.Duration) {
	alert := notify.NewAlert(run, project.Name, state.Previous)
	for i, to := range project.Spec.Notifications {
		destination, _ := json.Marshal([]any{to.Slack, to.Webhook, to.Email})
		id := api.HashedName("", string(destination), api.MaxLabelLength)[1:]
		if !alert.Due(to.When) || slices.Contains(state.Sent, id) {
			continue
		}
		err := r.sender.Send(ctx, project, to, alert, valueReader(r.live, run.Namespace))
		if err == nil {
			state.Sent = append(state.Sent, id)
			alertsTried.WithLabelValues(run.Namespace, project.Name, "sent").Inc()
			continue
		}
		alertsTried.WithLabelValues(run.Namespace, project.Name, "failed").Inc()
		r.events.Eventf(run, project, corev1.EventTypeWarning, "AlertFailed", "Notify", "%s",
			result.Clip(fmt.Sprintf("notifications[%d] of project/%s failed, and is tried again for an hour: %v", i, project.Name, err), maxEventNote))
		// Waiting as long again as it has taken so far doubles the pause each time.
		asked, _ := errors.AsType[notify.RetryAfter](err)
		again = max(again, asked.Delay, min(time.Since(verdictTime(run))+poll, longestResend))
	}
	state.Done = again == 0
	return again
}

func (r *alertReconciler) save(ctx context.Context, run *api.Run, state deliveries) error {
	text, err := json.Marshal(state)
	if err != nil || string(text) == run.Annotations[annotationAlerts] {
		return err
	}
	changed := run.DeepCopy()
	metav1.SetMetaDataAnnotation(&changed.ObjectMeta, annotationAlerts, string(text))
	return r.cluster.Patch(ctx, changed, client.MergeFrom(run))
}

// valueReader reads one key of a Secret or ConfigMap, past the cache.
func valueReader(live client.Reader, namespace string) notify.Read {
	return func(ctx context.Context, source plan.Source) (value []byte, err error) {
		if source.Kind == plan.FromSecret {
			var secret corev1.Secret
			_, err = get(ctx, live, namespace, source.Name, &secret)
			value = secret.Data[source.Key]
		} else {
			var configMap corev1.ConfigMap
			_, err = get(ctx, live, namespace, source.Name, &configMap)
			value = slices.Concat(configMap.BinaryData[source.Key], []byte(configMap.Data[source.Key]))
		}
		if err == nil && len(value) == 0 {
			err = fmt.Errorf("%s %q does not exist or has no key %q", source.Kind, source.Name, source.Key)
		}
		return value, err
	}
}
