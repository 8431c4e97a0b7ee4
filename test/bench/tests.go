package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const projectYAML = `apiVersion: v1
kind: Secret
metadata: {name: shop}
stringData: {password: %s}
---
apiVersion: assay.dev/v1alpha1
kind: Project
metadata: {name: shop}
spec:
  baseURL: %s
  secrets: [{name: PASSWORD, secretKeyRef: {name: shop, key: password}}]
  %s
`

const testYAML = `---
apiVersion: assay.dev/v1alpha1
kind: TestCase
metadata: {name: test-%d}
spec:
  project: shop
  %s
`

// project is what Assay is told of the product.
type project struct {
	url, password string
	// more is one more line of the Project's spec.
	more string
}

// manifests are the project and so many copies of a test's spec, named from test-0.
func (p project) manifests(spec string, copies int) string {
	text := fmt.Appendf(nil, projectYAML, p.password, p.url, p.more)
	for n := range copies {
		text = fmt.Appendf(text, testYAML, n, strings.ReplaceAll(spec, "\n", "\n  "))
	}
	return string(text)
}

// env tells the peers' scripts the same.
func (p project) env() []string { return []string{"SHOP_URL=" + p.url, "SHOP_PASSWORD=" + p.password} }

func scriptedModel(url string) string {
	return fmt.Sprintf("model: {provider: openai-compatible, name: scripted, baseURL: %q}", url)
}

// tests is a file of manifests in a folder of its own. Its runs share one state folder, and so their recordings.
type tests struct {
	*bench
	file, state string
}

// writeTests puts the files, given by name, beside the manifests.
func (b *bench) writeTests(manifests string, files map[string]string) (tests, error) {
	dir, err := os.MkdirTemp(b.work, "tests")
	if err != nil {
		return tests{}, err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return tests{}, err
		}
	}
	t := tests{bench: b, file: filepath.Join(dir, "tests.yaml"), state: filepath.Join(dir, "state")}
	return t, os.WriteFile(t.file, []byte(manifests), 0o600)
}

// evidence lists the files that match the pattern, in the first trial of every run so far.
func (t tests) evidence(pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(t.state, "runs/*/*/attempt-1/trial-1", pattern)) // Only a bad pattern fails.
	return paths
}

// run runs the first test.
func (t tests) run(ctx context.Context) func() *exec.Cmd { return t.runWith(ctx, "testcase/test-0") }

// runWith adds arguments to "assay run --local".
func (t tests) runWith(ctx context.Context, args ...string) func() *exec.Cmd {
	args = append([]string{"run", "--local", "-f", t.file, "--state-dir", t.state, "--chrome", t.chrome, "--axe", filepath.Join(t.work, "axe-core", "axe.min.js")}, args...)
	return func() *exec.Cmd { return t.command(ctx, nil, t.assay, args...) }
}
