package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// The group has a network namespace of its own, so fixed ports are free.
	gatewayAddress = "127.0.0.1:8443"
	metricsAddress = "127.0.0.1:8080"
	// quiet is longer than the operator's longest delay before a write.
	quiet = 7 * time.Second
)

// operatorProcess is "assay operator", outside a pod.
type operatorProcess struct {
	bench   *bench
	env     []string
	running *exec.Cmd
}

func newOperatorProcess(b *bench, kubeconfig string) *operatorProcess {
	return &operatorProcess{bench: b, env: []string{
		"KUBECONFIG=" + kubeconfig, "POD_NAMESPACE=" + operatorNamespace, "WORKER_IMAGE=assay", "CHROME_IMAGE=chrome",
		"EVIDENCE_URL=file://" + filepath.Join(b.work, "bucket"), "GATEWAY_HOST=" + gatewayAddress,
		"GATEWAY_ADDRESS=" + gatewayAddress, "METRICS_ADDRESS=" + metricsAddress, "WEBHOOK_ADDRESS=0", "PROBE_ADDRESS=0",
	}}
}

// start adds to the environment, or overrides it.
func (o *operatorProcess) start(ctx context.Context, env ...string) error {
	o.running = o.bench.command(ctx, slices.Concat(o.env, env), o.bench.assay, "operator")
	return o.running.Start()
}

func (o *operatorProcess) stop() {
	if o.running != nil && o.running.Process != nil {
		_ = o.running.Process.Signal(os.Interrupt)
		_ = o.running.Wait()
	}
	o.running = nil
}

// peakMemory is the process's highest resident size, its program's pages included.
func (o *operatorProcess) peakMemory() (mebibytes int, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", o.running.Process.Pid))
	match := peakMemory.FindSubmatch(status)
	if match == nil {
		return 0, errors.Join(err, errors.New("the operator is not running"))
	}
	kibibytes, err := strconv.Atoi(string(match[1]))
	return kibibytes >> 10, err
}

// settle waits until the operator has stopped writing, and returns how many writes it has made.
func (o *operatorProcess) settle(ctx context.Context) (writes float64, err error) {
	writes = -1
	err = wait.PollUntilContextTimeout(ctx, quiet, 10*time.Minute, false, func(ctx context.Context) (bool, error) {
		before := writes
		writes, err = o.writes(ctx)
		return writes == before, err
	})
	return writes, err
}

var writeCounter = regexp.MustCompile(`(?m)^rest_client_requests_total\{.*method="(?:POST|PUT|PATCH|DELETE)".*\} (\S+)$`)

// writes counts the requests that could change something, refused ones included.
func (o *operatorProcess) writes(ctx context.Context) (total float64, err error) {
	text, _, err := fetch(ctx, http.MethodGet, "http://"+metricsAddress+"/metrics", nil)
	for _, match := range writeCounter.FindAllSubmatch(text, -1) {
		count, _ := strconv.ParseFloat(string(match[1]), 64)
		total += count
	}
	return total, err
}
