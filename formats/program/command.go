// Package program decodes a file by running another program on it.
package program

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"allfs/formats"
)

// Limits bound one run. Zero is no limit.
type Limits struct {
	// Time is how long a reader may wait for the program, in all. The time that
	// the program waits for a slow reader does not count.
	Time time.Duration

	// Size is the most output, in bytes.
	Size int64
}

// Command is a program that reads stored bytes and writes text.
type Command struct {
	path   string // absolute
	args   []string
	limits Limits

	// Identity changes with the command line, and with the program or a script
	// that the line names by its absolute path.
	Identity string
}

// New finds the program of a command line. No shell reads the line: spaces
// separate words, quotes of either kind group them, and nothing is expanded.
func New(line string, limits Limits) (*Command, error) {
	args, err := splitWords(line)
	if err != nil {
		return nil, err
	}
	path, err := exec.LookPath(args[0])
	if err != nil {
		return nil, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	identity := fmt.Sprintf("%q %q %d", path, args, limits.Size)
	for _, name := range append([]string{path}, args[1:]...) {
		if info, err := os.Stat(name); err == nil && filepath.IsAbs(name) && info.Mode().IsRegular() {
			identity += fmt.Sprintf(" %d@%d", info.Size(), info.ModTime().UnixNano())
		}
	}
	return &Command{path: path, args: args, limits: limits, Identity: identity}, nil
}

// Codec returns the command as a layer that has no checkpoints and no probe.
func (c *Command) Codec() *formats.Codec {
	return &formats.Codec{
		Name: "exec",
		Open: func(in formats.Input, from formats.Checkpoint, _ formats.Observer) (io.ReadCloser, error) {
			if from.Text != 0 || from.Offset != 0 {
				return nil, formats.Unsupportedf("%s can only start at the beginning", c.args[0])
			}
			return c.start(in)
		},
	}
}

// splitWords keeps a backslash, which programs such as tr and sed need, unless
// it comes before a double quote outside single ones.
func splitWords(line string) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote byte
	inWord := false
	for i := 0; i < len(line); i++ {
		switch b := line[i]; {
		case quote != '\'' && strings.HasPrefix(line[i:], `\"`):
			word.WriteByte('"')
			i++
		case quote != 0 && b == quote:
			quote = 0
		case quote == 0 && (b == '"' || b == '\''):
			quote = b
		case quote == 0 && (b == ' ' || b == '\t'):
			if inWord {
				words = append(words, word.String())
			}
			word.Reset()
			inWord = false
			continue
		default:
			word.WriteByte(b)
		}
		inWord = true
	}
	if inWord {
		words = append(words, word.String())
	}
	switch {
	case quote != 0:
		return nil, fmt.Errorf("the command line lacks a closing %c", quote)
	case len(words) == 0:
		return nil, errors.New("the command line is empty")
	}
	return words, nil
}
