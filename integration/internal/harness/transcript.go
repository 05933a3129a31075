package harness

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// step is a command of a transcript, and what it should print.
type step struct {
	line          int
	command, want string
}

// parseTranscript reads this form, in which the manual shows its examples too:
//
//	$ a bash command
//	> that goes on
//	its output, of both streams
//	[its exit status, unless 0]
//
// A blank line or a Markdown fence ends the output, and what follows is prose.
func parseTranscript(text string) (steps []*step) {
	var current *step
	for i, line := range strings.Split(text, "\n") {
		switch {
		case strings.HasPrefix(line, "$ "):
			current = &step{line: i + 1, command: line[2:]}
			steps = append(steps, current)
		case line == "" || line == "```" || current == nil:
			current = nil
		case strings.HasPrefix(line, "> ") && current.want == "":
			current.command += "\n" + line[2:]
		default:
			current.want += line + "\n"
		}
	}
	return steps
}

// matches takes "..." for any text within a line, or alone for any lines.
func (s *step) matches(got string) bool {
	var pattern string
	for line := range strings.Lines(s.want) {
		if line == "...\n" {
			pattern += `(?:.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, `.*`)
		}
	}
	return regexp.MustCompile(`^` + pattern + `$`).MatchString(got)
}

// Transcript runs the commands of a text in a directory, and compares what they
// print, in which $WORK stands for the directory. Each has a shell of its own,
// with the programs in integration/testdata/bin on its PATH, and $LOG as the log
// of all daemons. What they leave mounted is checked for leaks and unmounted.
func Transcript(t *testing.T, dir, name, text string) {
	t.Helper()
	steps := parseTranscript(text)
	if len(steps) == 0 {
		t.Fatalf("%s has no commands", name)
	}
	home := Dir(t)
	WriteFile(t, filepath.Join(home, "allfs", "allfs.properties"), nil)
	if err := os.CopyFS(filepath.Join(home, "bin"), os.DirFS(filepath.Join(Root(), "integration", "testdata", "bin"))); err != nil {
		t.Fatal(err)
	}
	log := filepath.Join(home, "log")
	t.Cleanup(func() { checkLogs(t, log) })
	t.Cleanup(func() { unmountBelow(t, dir) })

	for _, s := range steps {
		cmd := Command(t, "bash", "-c", "exec 2>&1; umask 022; PATH="+home+"/bin:$PATH; "+s.command)
		cmd.Dir = dir
		cmd.Env = append(cmd.Environ(), "WORK="+dir, "ALLFS="+Binary(), "LOG="+log, "TESTDATA="+filepath.Join(Root(), "integration", "testdata"),
			"XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+filepath.Join(home, "cache"), "TZ=UTC", "NOTIFY_SOCKET=",
			"GORACE=atexit_sleep_ms=0 log_path="+log+".race")
		result := Run(t, cmd)
		got := strings.ReplaceAll(result.Stdout+result.Stderr, dir, "$WORK")
		if got != "" && !strings.HasSuffix(got, "\n") {
			got += "[no newline]\n"
		}
		if result.Exit != 0 {
			got += fmt.Sprintf("[%d]\n", result.Exit)
		}
		if !s.matches(got) {
			t.Errorf("%s:%d\n$ %s\n%.4000s--- want:\n%s", name, s.line, s.command, got, cmp.Or(s.want, "nothing"))
		}
	}
}

func unmountBelow(t *testing.T, dir string) {
	mounts, err := mountinfo.GetMounts(mountinfo.PrefixFilter(dir))
	if err != nil {
		t.Error(err)
	}
	for _, mount := range mounts {
		if err := stopDaemon(t, mount); err != nil {
			t.Errorf("%s: %v", mount.Mountpoint, err)
		}
		ForceUnmount(mount.Mountpoint)
	}
}

func stopDaemon(t *testing.T, mount *mountinfo.Info) error {
	buf := make([]byte, 64<<10)
	n, err := unix.Getxattr(mount.Mountpoint, "user.allfs.status", buf)
	if err != nil {
		return err
	}
	var daemon struct{ PID int }
	if err := json.Unmarshal(buf[:n], &daemon); err != nil {
		return err
	}
	m := &Mounted{Dir: mount.Mountpoint, t: t, source: mount.Source}
	if m.Process, err = os.FindProcess(daemon.PID); err != nil {
		return err
	}
	leaks := poll(m.checkIdle)
	return cmp.Or(leaks, m.Process.Signal(unix.SIGTERM), poll(func() error {
		// A zombie has no program.
		if _, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", daemon.PID)); err == nil {
			return fmt.Errorf("daemon %d lives on", daemon.PID)
		}
		return nil
	}))
}

func checkLogs(t *testing.T, log string) {
	paths, _ := filepath.Glob(log + "*") // the pattern is sound
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		if regexp.MustCompile("a bug in allfs|DATA RACE|goroutine 1 ").Match(text) {
			t.Errorf("%s:\n%.8000s", path, text)
		}
	}
}
