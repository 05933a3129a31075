package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"allfs/conf"
	"allfs/formats"
	"allfs/formats/all"
	"allfs/formats/program"
)

// syntax is the way that a loader finds rows.
type syntax uint8

const (
	delimitedText syntax = iota
	wholeLines
	quotedCSV
	jsonLines
	programOutput
	containerRows
)

// builtIn holds the loaders of text. Those of containers are in package all.
var builtIn = map[string]syntax{
	"PigStorage":         delimitedText,
	"LzoPigStorage":      delimitedText,
	"LzoTokenizedLoader": delimitedText,
	"TextLoader":         wholeLines,
	"LzoTextLoader":      wholeLines,
	"CSVLoader":          quotedCSV,
	"CSVExcelStorage":    quotedCSV,
	"JsonLoader":         jsonLines,
	"Exec":               programOutput,
}

func isBuiltIn(name string) bool {
	_, ok := builtIn[name]
	return ok || all.ContainerByLoader(name) != nil
}

// loader is a call whose arguments have been checked. It is immutable.
type loader struct {
	call   call
	syntax syntax

	delimiter  string
	hive       bool // \N is null
	skipHeader bool
	schema     schemaUse
	tagFile    bool
	tagPath    bool

	command   *program.Command
	container *formats.Container
}

// schemaUse is what a loader makes of .pig_schema.
type schemaUse uint8

const (
	schemaIgnored schemaUse = iota
	schemaOptional
	schemaRequired
)

// The loaders of text that has no rule.
var (
	tabLoader  = &loader{call: call{class: "PigStorage"}, delimiter: "\t", schema: schemaOptional}
	hiveLoader = &loader{call: call{class: "PigStorage", args: []string{"\x01"}}, delimiter: "\x01", schema: schemaOptional, hive: true}
	csvLoader  = &loader{call: call{class: "CSVLoader"}, syntax: quotedCSV, delimiter: ","}
	jsonLoader = &loader{call: call{class: "JsonLoader"}, syntax: jsonLines}

	loaderByExtension = map[string]*loader{"csv": csvLoader, "jsonl": jsonLoader, "ndjson": jsonLoader}
)

var errUnknownLoader = errors.New("unknown loader")

func newLoader(c call, cfg *conf.Config, warn func(string)) (*loader, error) {
	l := &loader{call: c}
	var known bool
	if l.syntax, known = builtIn[c.name()]; !known {
		if l.syntax, l.container = containerRows, all.ContainerByLoader(c.name()); l.container == nil {
			return nil, errUnknownLoader
		}
	}
	var err error
	switch l.syntax {
	case delimitedText:
		err = l.setPigStorage(c.args)
	case quotedCSV:
		err = l.setCSV(c.args)
	case programOutput:
		err = l.setCommand(c.args, cfg)
	case containerRows:
		if l.container.CheckArgs != nil {
			err = l.container.CheckArgs(c.args)
		}
	case wholeLines, jsonLines:
		if len(c.args) > 0 {
			warn("the arguments of " + c.name() + " are ignored")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c, err)
	}
	return l, nil
}

// reads reports whether the loader, in a rule for ext, can read a container, or
// text if that is nil.
func (l *loader) reads(c *formats.Container, ext string) bool {
	return l.container == c || l.syntax == programOutput ||
		l.syntax == delimitedText && ext == sequenceExtension && holdsPairs(c)
}

func (l *loader) setPigStorage(args []string) (err error) {
	l.delimiter, l.schema = "\t", schemaOptional
	if len(args) > 2 {
		return errors.New("it takes a delimiter and one string of options")
	}
	if len(args) > 0 {
		if l.delimiter, err = parseDelimiter(args[0]); err != nil {
			return err
		}
	}
	if len(args) < 2 {
		return nil
	}
	for _, option := range strings.Fields(args[1]) {
		switch strings.ToLower(strings.TrimLeft(option, "-")) {
		case "schema":
			if l.schema != schemaIgnored {
				l.schema = schemaRequired
			}
		case "noschema":
			l.schema = schemaIgnored
		case "tagfile", "tagsource":
			l.tagFile = true
		case "tagpath":
			l.tagPath = true
		case "overwrite", "true", "false": // -overwrite and its value are for storing
		default:
			return fmt.Errorf("the option %s is none of -schema, -noschema, -tagFile and -tagPath", option)
		}
	}
	return nil
}

func (l *loader) setCSV(args []string) (err error) {
	l.delimiter = ","
	if len(args) == 0 {
		return nil
	}
	if l.delimiter, err = parseDelimiter(args[0]); err != nil {
		return err
	}
	if len(l.delimiter) != 1 || l.delimiter == `"` {
		return errors.New("the delimiter of CSV is one byte, and not the quote")
	}
	for _, option := range args[1:] {
		switch strings.ToUpper(option) {
		case "SKIP_INPUT_HEADER":
			l.skipHeader = true
		case "YES_MULTILINE", "NO_MULTILINE", "UNIX", "WINDOWS", "NOCHANGE", "DEFAULT",
			"READ_INPUT_HEADER", "WRITE_OUTPUT_HEADER", "SKIP_OUTPUT_HEADER":
		default:
			return fmt.Errorf("the option %q is unknown", option)
		}
	}
	return nil
}

func (l *loader) setCommand(args []string, cfg *conf.Config) (err error) {
	if !cfg.ExecAllowed {
		return fmt.Errorf("refused, because %s; a rule may run a program only from a file named with -o conf=FILE that no other user can write",
			cmp.Or(cfg.ExecRefusal, "programs are not allowed"))
	}
	if len(args) != 1 {
		return errors.New("it takes one argument, the command line")
	}
	l.delimiter = "\t"
	l.command, err = program.New(strings.ReplaceAll(args[0], `\'`, "'"), program.Limits{Time: cfg.ExecTimeout, Size: cfg.ExecMax})
	return err
}

// parseDelimiter reads one character, \t, \xHH or \uHHHH.
func parseDelimiter(arg string) (string, error) {
	var delimiter string
	switch {
	case utf8.RuneCountInString(arg) == 1:
		delimiter = arg
	case strings.HasPrefix(arg, `\`):
		if r, multibyte, rest, err := strconv.UnquoteChar(arg, '\''); err == nil && rest == "" {
			if delimiter = string([]byte{byte(r)}); multibyte {
				delimiter = string(r)
			}
		}
	}
	switch delimiter {
	case "":
		return "", errors.New(`the delimiter must be one character, \t, \uHHHH or \xHH (which a properties file spells \\xHH)`)
	case "\n", "\r":
		return "", errors.New("a line end cannot be the delimiter")
	}
	return delimiter, nil
}
