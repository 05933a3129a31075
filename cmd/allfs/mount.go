package main

import (
	"context"
	"errors"
	"fmt"
	iofs "io/fs"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"allfs/conf"
	"allfs/fs"
	"allfs/fs/source"
)

func newMountCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "mount SOURCE MOUNTPOINT",
		Short: "Mount a tree and show every file in it as text",
		Long: `Mount SOURCE read-only and show every file in it as text: gzip, bzip2, lzo, zstd,
xz, lz4, snappy, SequenceFile, RCFile, Avro, Parquet and ORC, found by content.

SOURCE is a directory, hdfs://NAMENODE/PATH or s3://BUCKET/PREFIX. MOUNTPOINT is
created if it is missing. The command returns once the mount is usable.

Options of -o, each also the key allfs.NAME in the properties file:

` + strings.TrimRight(conf.Help(), "\n"),
		Example: `  allfs /logs /mnt/logs -o 'filter=dt>=2024-03-01'
  grep -r ERROR /mnt/logs
  allfs unmount /mnt/logs`,
		Args: operands("SOURCE", "MOUNTPOINT"),
	}
	options := addOptions(command)
	foreground := command.Flags().BoolP("foreground", "f", false, "stay in the foreground, and log to standard error")
	// mount(8) passes these to a helper; none has a meaning here.
	for _, short := range []string{"n", "s", "v"} {
		command.Flags().BoolP("helper-"+short, short, false, "")
		command.Flags().Lookup("helper-" + short).Hidden = true
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		cfg, err := options.load()
		switch parent := parentPipe(); {
		case err != nil:
			return err
		case *foreground && strings.HasPrefix(filepath.Base(os.Args[0]), "mount."):
			return nil // for a helper of mount(8), -f means to fake it
		case *foreground || parent != nil:
			return serve(command.Context(), args[0], args[1], cfg, parent)
		}
		return startDaemon()
	}
	return command
}

// serve mounts, and returns once the filesystem is unmounted. parent is the
// process that waits for a daemon to be ready, or nil in the foreground.
func serve(ctx context.Context, location, mountpoint string, cfg *conf.Config, parent *os.File) error {
	ctx, stop := untilSignal(ctx)
	defer stop()
	// A log on a closed pipe must not end the mount. Ignoring the signal would
	// be inherited by the programs of loaders.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	var recent problems
	var ready atomic.Bool
	log, err := newMountLog(cfg, parent == nil, &ready, &recent)
	if err != nil {
		return err
	}
	tree, err := openTree(ctx, location, cfg, log)
	if err != nil {
		return explainSourceError(location, err)
	}
	defer tree.Close()
	cfg = sparingSource(cfg, tree, log)
	if cfg.AllowOther && !tree.Remote() {
		warnOfClosedAncestor(tree.Location(tree.Root()), log)
	}
	mountpoint, undo, err := prepareMountpoint(mountpoint, tree, cfg, log)
	if err != nil {
		return err
	}
	server, err := fs.Mount(mountpoint, fs.Options{Tree: tree, Config: cfg, Log: log, Version: version(), Problems: recent.list})
	if err != nil {
		undo()
		return err
	}
	defer server.Close()
	if err := announceReady(parent); err != nil {
		return errors.Join(err, server.Unmount())
	}
	ready.Store(true)
	log.Info("mounted", "source", tree.Location(tree.Root()), "mountpoint", mountpoint)

	unmounted := make(chan struct{})
	go func() {
		defer close(unmounted)
		server.Wait()
	}()
	select {
	case <-unmounted:
	case <-ctx.Done():
		err = server.Unmount()
	}
	log.Info("unmounted", "mountpoint", mountpoint)
	return err
}

// newMountLog also shows the warnings of the start to the user who is waiting.
func newMountLog(cfg *conf.Config, foreground bool, ready *atomic.Bool, recent *problems) (*slog.Logger, error) {
	handlers := []slog.Handler{recent.handler(), newTerminalHandler(func(level slog.Level) bool {
		return foreground && cfg.Log == "" || level >= slog.LevelWarn && !ready.Load()
	})}
	if cfg.Log != "" {
		file, err := newFileHandler(cfg.Log)
		if err != nil {
			return nil, err
		}
		handlers = append(handlers, file)
	} else if !foreground {
		handlers = append(handlers, newSyslogHandler())
	}
	log := slog.New(slog.NewMultiHandler(handlers...))
	for _, warning := range cfg.Warnings {
		log.Warn(warning)
	}
	return log, nil
}

func openTree(ctx context.Context, location string, cfg *conf.Config, log *slog.Logger) (source.Tree, error) {
	return source.Open(ctx, location, source.Options{TTL: cfg.RemoteTTL, Log: log})
}

func explainSourceError(location string, err error) error {
	switch {
	case source.IsURL(location): // which may hold a secret; the error names it without
		return err
	case errors.Is(err, iofs.ErrNotExist):
		return fmt.Errorf("the source %s does not exist; name the directory that holds the files", location)
	case errors.Is(err, syscall.ENOTDIR):
		return fmt.Errorf("the source %s is not a directory; name the one that holds it, or use `allfs cat`", location)
	}
	return fmt.Errorf("cannot open the source: %w", err)
}

// prepareMountpoint returns the resolved path of a directory to mount on, and a
// function that removes it again if it had to be created.
func prepareMountpoint(given string, tree source.Tree, cfg *conf.Config, log *slog.Logger) (path string, undo func(), err error) {
	if path, err = fs.Resolve(given); err != nil {
		return "", nil, fmt.Errorf("cannot use the mountpoint %s: %w", given, err)
	}
	switch root := tree.Location(tree.Root()); {
	case fs.Within(path, root):
		return "", nil, fmt.Errorf("the mountpoint %s is inside the source %s; choose a directory outside it", path, root)
	case fs.Within(root, path):
		return "", nil, fmt.Errorf("the mountpoint %s would hide the source %s; choose a directory beside it", path, root)
	case cfg.CacheDir != "" && fs.Within(cfg.CacheDir, path):
		return "", nil, fmt.Errorf("the mountpoint %s would hide cache_dir %s; move one of them", path, cfg.CacheDir)
	}
	if stale, err := fs.ClearStale(path); err != nil {
		return "", nil, err
	} else if stale {
		log.Warn("removed a stale mount, whose daemon had died", "mountpoint", path)
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, iofs.ErrNotExist):
		if undo, err = makeDirs(path); err != nil {
			return "", nil, fmt.Errorf("cannot create the mountpoint: %w", err)
		}
		return path, undo, nil
	case err != nil:
		return "", nil, fmt.Errorf("cannot use the mountpoint: %w", err)
	case !info.IsDir():
		return "", nil, fmt.Errorf("the mountpoint %s is not a directory", path)
	}
	return path, func() {}, nil
}

// makeDirs is os.MkdirAll with a way to remove what it made.
func makeDirs(path string) (undo func(), err error) {
	var missing []string
	for dir := path; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, iofs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return func() {
		for _, dir := range missing {
			os.Remove(dir)
		}
	}, os.MkdirAll(path, 0o755)
}

// warnOfClosedAncestor points out that, as with a bind mount, the directories
// above the source do not guard the mount.
func warnOfClosedAncestor(root string, log *slog.Logger) {
	for dir := root; dir != "/"; {
		dir = filepath.Dir(dir)
		if info, err := os.Stat(dir); err == nil && info.Mode()&0o111 != 0o111 {
			log.Warn("a directory above the source keeps some users out, but not out of the mount; "+
				"put the mountpoint below one that is as strict", "directory", dir)
			return
		}
	}
}

func newUnmountCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "unmount MOUNTPOINT",
		Aliases: []string{"umount"},
		Short:   "Unmount",
		Long:    "Unmount allfs. Plain umount and fusermount3 -u work too.",
		Args:    operands("MOUNTPOINT"),
	}
	lazy := command.Flags().BoolP("lazy", "l", false, "unmount even if files are open; they stay readable")
	command.RunE = func(_ *cobra.Command, args []string) error {
		path, err := fs.Resolve(args[0])
		if err != nil {
			return err
		}
		return fs.Unmount(path, *lazy)
	}
	return command
}
