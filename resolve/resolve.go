// Package resolve decides how a stored file becomes text.
//
// Content picks the codecs. The rules of Pig's file.extension.loaders, or else
// the content, pick the loader. The options then decide whether the text is the
// decoded bytes or rendered rows. The outcome is a [Plan].
package resolve

import (
	"slices"
	"sync/atomic"

	"allfs/conf"
	"allfs/formats"
	"allfs/formats/render"
	"allfs/partition"
)

// File is what there is to know about a stored file.
type File struct {
	Path       string // absolute, or a URL
	Head       []byte // its first formats.HeadSize bytes
	Partitions []partition.Pair

	// Unwrap stacks a codec on the layers so far and returns the head of its
	// output. A head that damage cut short comes with a nil error.
	Unwrap func(*formats.Codec) (head []byte, err error)

	// Sibling reads a file in the same directory, or fails with fs.ErrNotExist.
	Sibling func(name string) ([]byte, error)
}

// Resolver makes plans. It is safe for concurrent use.
type Resolver struct {
	cfg   *conf.Config
	rules []rule
	warn  func(string)

	// lastSchema spares the files of one directory from each parsing theirs.
	lastSchema atomic.Pointer[pigSchema]
}

// New checks the rules and aliases of cfg. A malformed one is an error, and an
// unknown loader a warning. warn must be safe for concurrent use.
func New(cfg *conf.Config, warn func(string)) (*Resolver, error) {
	rules, err := parseRules(cfg, warn)
	if err != nil {
		return nil, err
	}
	if err := render.CheckColumns(cfg.Columns); err != nil {
		return nil, err
	}
	return &Resolver{cfg: cfg, rules: rules, warn: warn}, nil
}

// Resolve makes the plan for a file. It does no I/O but through f, and returns
// an error of f.Unwrap as it is.
func (r *Resolver) Resolve(f File) (*Plan, error) {
	s, err := examine(f)
	if err != nil {
		return nil, err
	}
	p := &Plan{Codecs: s.codecs, KeyClass: s.keyClass}
	var winner *rule
	var l *loader
	if winner, p.Reason, p.Passed = choose(r.rules, s); winner != nil {
		l = winner.loader
	} else {
		l, p.Reason = r.fallback(s)
	}
	p.Loader = l.call.String()
	if s.empty {
		p.Reason += "; the file is empty"
		return p, nil
	}

	p.command = l.command
	p.source = r.sourceOf(s, l)
	reshaped := r.optionsReshape(p.source) || winner != nil && l.reshapes()
	// A .pig_schema alone, with no rule and no option, leaves text as it is.
	if winner != nil || reshaped || r.cfg.Header || r.cfg.Output != render.Native {
		if p.source.schema, err = r.findSchema(f, s, l.schema); err != nil {
			return nil, err
		}
	}
	r.setOutput(p, reshaped || p.source.schema != nil)
	if l.tagFile {
		p.render.Prefix = []render.Constant{{Name: "INPUT_FILE_NAME", Value: s.name}}
	} else if l.tagPath {
		p.render.Prefix = []render.Constant{{Name: "INPUT_FILE_PATH", Value: f.Path}}
	}
	if r.cfg.PartitionColumns {
		for _, pair := range f.Partitions {
			p.render.Suffix = append(p.render.Suffix, render.Constant{Name: pair.Key, Value: pair.Value, Null: pair.Null})
		}
	}
	return p, nil
}

// fallback is the loader of a file that no rule matches.
func (r *Resolver) fallback(s *subject) (l *loader, reason string) {
	const noRule = "no rule matches; "
	c := s.container
	if c == nil {
		for _, ext := range s.extensions[:s.named] {
			if l := loaderByExtension[ext]; l != nil {
				return l, noRule + "the content is text and the name has the extension " + ext
			}
		}
	}
	reason = noRule + "the content is " + s.content()
	switch {
	case r.cfg.Hive && (c == nil || holdsPairs(c)):
		return hiveLoader, reason + " and the option hive is set"
	case c == nil:
		return tabLoader, reason
	}
	return &loader{call: call{class: c.Loaders[0]}, syntax: containerRows, container: c}, reason
}

func (r *Resolver) sourceOf(s *subject, l *loader) source {
	src := source{syntax: l.syntax, container: s.container, delimiter: l.delimiter, hive: l.hive}
	switch l.syntax {
	case programOutput:
		src.syntax, src.container = delimitedText, nil
	case containerRows:
		src.args, src.hexBytes = l.call.args, r.cfg.HexBytes && s.container.Cells
	}
	if src.container == nil && src.delimiter != "" {
		src.header = r.cfg.InputHeader || l.skipHeader
	}
	return src
}

// optionsReshape reports whether the options give a file other rows than its
// native text shows.
func (r *Resolver) optionsReshape(src source) bool {
	return len(r.cfg.Columns) > 0 || r.cfg.PartitionColumns || src.hive || src.header ||
		src.syntax == delimitedText && src.container != nil
}

// reshapes is optionsReshape for the loader of a rule.
func (l *loader) reshapes() bool {
	switch l.syntax {
	case delimitedText:
		return l.delimiter != "\t" || l.tagFile || l.tagPath
	case quotedCSV, jsonLines:
		return true
	case containerRows:
		// Binary cells have a native text only by their schema.
		args := l.call.args
		return !holdsPairs(l.container) && len(args) > 0 && args[0] != "" && !slices.Contains(args, "-binary")
	}
	return false
}

func (r *Resolver) setOutput(p *Plan, reshaped bool) {
	output := r.cfg.Output
	switch c := p.source.container; {
	case output != render.Native, c != nil && !c.Cells:
	case reshaped:
		output = render.TSV
	case c != nil:
		output, p.source.native = render.Cells, true
	default:
		return
	}
	p.rows = true
	isJSON := output == render.Native || output == render.JSONL
	p.render = render.Options{Output: output, Columns: r.cfg.Columns, Header: r.cfg.Header && !isJSON}
}
