package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/sync/errgroup"

	"allfs/fs/view"
)

func newIndexCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "index PATH...",
		Short: "Measure and index files ahead of use",
		Long: `Decode each file once and keep its size and checkpoints in the disk cache, so
that a mount with the same options answers stat and tail at once. Files that have
an index are skipped. Damaged and unfinished files are named, and make the exit
status 1.` + optionsHelp,
		Example: "  allfs index /var/log/archive",
		Args:    operands("PATH..."),
	}
	options := addOptions(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		var x indexer
		err := x.failed.eachTarget(command.Context(), paths, options, func(t *target, _ *slog.Logger) error {
			x.index(command.Context(), t)
			return nil
		})
		if err != nil {
			return err
		}
		fmt.Printf("%s, %s stored, %s of text, %d failed\n", english.Plural(x.files, "file", ""),
			size(x.stored), size(x.text), x.failed.count.Load())
		return x.failed.exit()
	}
	return command
}

type indexer struct {
	failed failures

	mu           sync.Mutex
	files        int
	stored, text int64
	errors       []error // held back while the bar is shown
}

func (x *indexer) index(ctx context.Context, t *target) {
	t.library.DistrustHeaders()
	var total int64
	for entry := range t.files() {
		total += entry.Info.Size
	}
	// The bar is drawn only on a terminal.
	progress := mpb.NewWithContext(ctx, mpb.WithOutput(os.Stderr))
	bar := progress.AddBar(0, mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.CountersKibiByte("% .1f / % .1f")),
		mpb.AppendDecorators(decor.AverageETA(decor.ET_STYLE_GO)))
	bar.SetTotal(total, false)

	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for entry, err := range t.files() {
		if err != nil {
			x.note(entry, 0, err)
			continue
		}
		workers.Go(func() error {
			text, err := measure(ctx, t, entry, bar)
			x.note(entry, text, err)
			return nil
		})
	}
	_ = workers.Wait() // they note their errors
	bar.SetTotal(-1, true)
	progress.Wait()
	for _, err := range x.errors {
		x.failed.add(err)
	}
	x.errors = nil
}

func (x *indexer) note(entry view.Entry, text int64, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.files++
	x.stored += entry.Info.Size
	x.text += text
	if err != nil {
		x.errors = append(x.errors, err)
	}
}

// measure moves the bar as the stored bytes are read.
func measure(ctx context.Context, t *target, entry view.Entry, bar *mpb.Bar) (int64, error) {
	file, _, err := entry.Text(ctx, t.library)
	if err != nil {
		return 0, err
	}
	done := make(chan struct{})
	var mover sync.WaitGroup
	mover.Go(func() {
		var shown int64
		for tick := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-tick:
				read := min(file.Consumed(), entry.Info.Size)
				bar.IncrInt64(read - shown)
				shown = read
			case <-done:
				bar.IncrInt64(entry.Info.Size - shown)
				return
			}
		}
	})
	state, err := file.Measure(ctx)
	close(done)
	mover.Wait()
	if err != nil {
		return 0, fmt.Errorf("%s: %w", t.tree.Location(entry.Info), err)
	}
	return state.Size, errors.Join(state.Damage, state.Cut)
}
