package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	api "assay.dev/assay/api/v1alpha1"
	"assay.dev/assay/test/apiserver"
	"assay.dev/assay/test/simulated"
)

const (
	operatorNamespace = "assay"
	testNamespace     = "shop"
)

// controlPlane is a real API server with simulated pods, and an operator for it that has not been started.
type controlPlane struct {
	cluster    client.WithWatch
	kubeconfig string
	node       simulated.Node
	operator   *operatorProcess
}

// withControlPlane stops the operator and the API server once use has returned.
func (b *bench) withControlPlane(ctx context.Context, use func(controlPlane) error) (err error) {
	log.SetLogger(logr.Discard())
	server, err := apiserver.Start()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	c := controlPlane{cluster: server.Client, kubeconfig: filepath.Join(b.work, "kubeconfig"), node: simulated.Node{Cluster: server.Client, Dir: b.work}}
	c.operator = newOperatorProcess(b, c.kubeconfig)
	defer c.operator.stop()
	err = errors.Join(os.WriteFile(c.kubeconfig, server.KubeConfig, 0o600), c.node.AddNamespace(ctx, operatorNamespace), c.node.AddNamespace(ctx, testNamespace))
	if err != nil {
		return err
	}
	return use(c)
}

// awaitRun reads the Run again until done.
func (c controlPlane) awaitRun(ctx context.Context, run *api.Run, done func() bool) error {
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 10*time.Minute, true, func(ctx context.Context) (bool, error) {
		err := c.cluster.Get(ctx, client.ObjectKeyFromObject(run), run)
		return done(), err
	})
}

// awaitJob fails if the Run ends without one.
func (c controlPlane) awaitJob(ctx context.Context, run *api.Run) error {
	err := c.awaitRun(ctx, run, func() bool { return run.Status.JobName != "" || run.Finished() })
	if err == nil && run.Status.JobName == "" {
		err = fmt.Errorf("the Run is %s: %s", run.Status.Phase, run.Status.Message)
	}
	return err
}

func named(format string, args ...any) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: testNamespace, Name: fmt.Sprintf(format, args...)}
}
