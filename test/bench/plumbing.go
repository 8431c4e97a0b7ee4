package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"

	"golang.org/x/sync/errgroup"
)

// command is a contender's process, with none of the user's environment but PATH.
func (b *bench) command(ctx context.Context, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = b.peers
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.work, "CHROME=" + b.chrome}, env...)
	return cmd
}

// output is the command's standard output. Its error holds all that the command said.
func output(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return out, fmt.Errorf("%v: %w\n%s%s", cmd, err, out, exit.Stderr)
	}
	return out, err
}

// keepAlive holds a connection open for each upload in flight.
var keepAlive = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: uploadsAtOnce}}

// fetch returns an answer whose status is 200.
func fetch(ctx context.Context, method, url string, body []byte) ([]byte, http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	response, err := keepAlive.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s: %s", method, request.URL.Path, response.Status, data)
	}
	return data, response.Header, err
}

// times calls do with each number below count, so many at once.
func times(count, atOnce int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}
