package program

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"allfs/formats"
	"allfs/formats/formatstest"
	"allfs/formats/internal/lines/linestest"
)

func start(t *testing.T, line string, limits Limits, in formats.Input) io.ReadCloser {
	t.Helper()
	c, err := New(line, limits)
	if err != nil {
		t.Fatal(err)
	}
	r, err := c.Codec().Open(in, formats.Checkpoint{}, &formatstest.Recorder{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

func TestRun(t *testing.T) {
	large := strings.Repeat("line\n", 200_000)
	in := formatstest.Input([]byte(large))
	for _, c := range []struct {
		line    string
		limits  Limits
		in      formats.Input
		want    string
		kind    error
		message string
	}{
		{line: "tr a-z A-Z", in: in, want: strings.ToUpper(large)},
		{line: "head -n 1", in: in, want: "line\n"},
		{line: "echo $HOME * ; >x", in: in, want: "$HOME * ; >x\n"},
		{line: "cat", limits: Limits{Size: int64(len(large))}, in: in, want: large},
		{line: "yes", limits: Limits{Size: 5}, in: in, want: "y\ny\ny", kind: formats.ErrLimit, message: "5 bytes"},
		{line: "sleep 1000", limits: Limits{Time: 20 * time.Millisecond}, in: in, kind: formats.ErrLimit, message: "20ms"},
		{line: `sh -c "exec >&-; sleep 1000"`, limits: Limits{Time: 20 * time.Millisecond}, in: in, kind: formats.ErrLimit, message: "20ms"},
		{line: `sh -c "echo part; echo bad magic >&2; exit 3"`, in: in, want: "part\n", kind: formats.ErrCorrupt, message: `(exit status 3): "bad magic"`},
		{line: `sh -c "kill -9 $$"`, in: in, kind: formats.ErrCorrupt, message: "killed"},
		{line: "cat", in: linestest.Failing("part"), want: "part", kind: linestest.ErrInput, message: "the input of cat"},
	} {
		got, err := io.ReadAll(start(t, c.line, c.limits, c.in))
		if string(got) != c.want || !errors.Is(err, c.kind) || err != nil && !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s: got %.20q and error %v, want %.20q, %v and %q", c.line, got, err, c.want, c.kind, c.message)
		}
	}
}

func TestCloseKillsTheGroup(t *testing.T) {
	r := start(t, `sh -c "sleep 1000 & echo $!; wait"`, Limits{}, formatstest.Input(make([]byte, 1<<20)))
	child, err := bufio.NewReader(r).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	r.Close()
	for range 3000 {
		if stat, err := os.ReadFile("/proc/" + strings.TrimSpace(child) + "/stat"); err != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Error("the child of the program lives on")
}

func TestIdentityFollowsTheScript(t *testing.T) {
	script := filepath.Join(t.TempDir(), "decode.sh")
	identity := func(content string) string {
		if err := os.WriteFile(script, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := New("sh '"+script+"'", Limits{})
		if err != nil {
			t.Fatal(err)
		}
		return c.Identity
	}
	if before, after := identity("cat"), identity("sort"); before == after {
		t.Errorf("the identity stays %s", before)
	}
}

func FuzzSplitWords(f *testing.F) {
	f.Add(`a "b c" 'd'`)
	f.Fuzz(func(t *testing.T, line string) {
		if words, err := splitWords(line); (err == nil) != (len(words) > 0) {
			t.Errorf("got %q and error %v", words, err)
		}
	})
}

func TestSplitWords(t *testing.T) {
	for line, want := range map[string][]string{
		` a  b `:               {"a", "b"},
		`a "b c"d '' '"\"' \t`: {"a", "b cd", "", `"\"`, `\t`},
		`jq ".a == \"x\""`:     {"jq", `.a == "x"`},
		`a "b`:                 nil,
		` `:                    nil,
	} {
		if got, err := splitWords(line); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %q and error %v, want %q", line, got, err, want)
		}
	}
}
