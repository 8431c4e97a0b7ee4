package main

import (
	"context"
	"fmt"
	"os/exec"
)

// commandRows times the program's start, and "assay validate" at three sizes.
func commandRows(ctx context.Context, b *bench) error {
	contenders := []contender{{name: "`assay version`", command: func() *exec.Cmd { return b.command(ctx, nil, b.assay, "version") }}}
	for _, count := range []int{1, 200, 2000} {
		written, err := b.writeTests(project{url: "https://shop.example.com", password: "unused"}.manifests(buySpec, count), nil)
		if err != nil {
			return err
		}
		contenders = append(contenders, contender{
			name:    fmt.Sprintf("`assay validate`, %d × 15 steps", count),
			command: func() *exec.Cmd { return b.command(ctx, nil, b.assay, "validate", "-f", written.file) },
		})
	}
	return b.raceAndPrint("Start-up and validation", contenders...)
}
