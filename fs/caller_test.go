package fs

import (
	"os"
	"strings"
	"testing"
)

func TestNeedOf(t *testing.T) {
	c := callers{listers: []string{"ls", "find", "a-very-long-program-name"}, streamers: []string{"cat", "head", "rg"}}
	for want, lines := range map[need][]string{
		lister: {
			"ls -lS", "a-very-long-pro", "find", "find . -name size", "find . -name -sizes", "find . -newer a -print",
			"find . -printf %p", "find %s -printf %T@%f",
		},
		streamer: {
			"cat -n", "head", "head -5", "head -n 5", "head -n5 -", "head -c 1K -- -a", "head --lines=5 -q",
			"rg -c size",
		},
		exactSize: {
			"lsof", "catalog", "a-very-long", "tail",
			"find -size +1M", "find . -empty", "find . -ls", "find . -fls out", "find . -printf %s",
			"find . -printf %p\n%-10s", "find . -fprintf out %k", "find . -printf %b", "find . -printf %.2S",
			"head -n -5", "head -n-5", "head -c -1K", "head a -qn -5", "head --lines=-5", "head --bytes -5", "head --li=-5",
			"rg --max-filesize 1M a", "rg a --max-filesize=1M",
		},
	} {
		for _, line := range lines {
			words := strings.Split(line, " ")
			got := c.needOf(words[0], func() (string, error) { return strings.Join(words, "\x00") + "\x00", nil })
			if got != want {
				t.Errorf("%q: need %d, want %d", line, got, want)
			}
		}
	}
	if got := c.needOf("head", func() (string, error) { return "", os.ErrPermission }); got != exactSize {
		t.Errorf("with unknown arguments: need %d", got)
	}
}

func TestDying(t *testing.T) {
	const none, hup, interrupt, kill, child = "0000000000000000", "0000000000000001", "0000000000000002", "0000000000000100", "0000000000010000"
	for _, c := range []struct {
		thread, shared, blocked string
		want                    bool
	}{
		{none, none, none, false},
		{none, child, none, false},
		{none, interrupt, none, true},
		{kill, none, none, true},
		{none, hup, hup, false},
		{interrupt, hup, hup, true},
	} {
		status := "Name:\tSigPnd:\nSigPnd:\t" + c.thread + "\nShdPnd:\t" + c.shared + "\nSigBlk:\t" + c.blocked + "\n"
		if got := dying(status); got != c.want {
			t.Errorf("%+v: %v", c, got)
		}
	}
}
