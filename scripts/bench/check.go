package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/sync/errgroup"
)

// rounds is how often each side runs. The best time counts, so that the page cache favours neither.
const rounds = 3

func compareCheck(ctx context.Context, binary, workspace string) error {
	check := func() error {
		command := exec.CommandContext(ctx, binary, "check", "--fail-on", "never")
		command.Dir = workspace
		return command.Run()
	}
	best := [2]time.Duration{time.Hour, time.Hour}
	for range rounds {
		for i, side := range []func() error{check, func() error { return parseAll(workspace) }} {
			start := time.Now()
			if err := side(); err != nil {
				return err
			}
			best[i] = min(best[i], time.Since(start))
		}
	}
	fmt.Printf("check %.2f s, parsing alone %.2f s: %.2f times\n", best[0].Seconds(), best[1].Seconds(), float64(best[0])/float64(best[1]))
	return nil
}

// parseAll parses every .tf file on all cores, and keeps nothing.
func parseAll(workspace string) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	err := filepath.WalkDir(workspace, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".tf" {
			group.Go(func() error {
				if text, err := os.ReadFile(path); err == nil {
					_, _ = hclsyntax.ParseConfig(text, path, hcl.InitialPos)
				}
				return nil
			})
		}
		return err
	})
	_ = group.Wait()
	return err
}
