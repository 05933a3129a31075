package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"allfs/formats"
)

// step leads from a row or a nested value to one of its members.
type step struct {
	name     string // empty for a step by position
	position int
}

// pick says where one picked column comes from.
type pick struct {
	// paths are tried in turn. There are none for a constant, or for a column
	// that the file lacks.
	paths      [][]step
	constant   *Constant
	fromSuffix bool
}

// CheckColumns validates the syntax of [Options.Columns].
func CheckColumns(columns []string) error {
	for _, column := range columns {
		if _, err := parsePath(column); err != nil {
			return err
		}
	}
	return nil
}

func parsePath(column string) ([]step, error) {
	var path []step
	for part := range strings.SplitSeq(column, ".") {
		digits, dollar := strings.CutPrefix(part, "$")
		switch {
		case part == "":
			return nil, fmt.Errorf("column %q has an empty name; write names or positions, as in a:b.c:$1.$0", column)
		case !dollar || strings.Trim(digits, "+-0123456789") != "":
			path = append(path, step{name: part}) // even $oid, as MongoDB has it
		default:
			position, err := strconv.ParseUint(digits, 10, 31)
			if err != nil {
				return nil, fmt.Errorf("column %q: %s is no position; they are $0, $1 and so on", column, part)
			}
			path = append(path, step{position: int(position)})
		}
	}
	return path, nil
}

func compilePicks(schema formats.Schema, opts Options) ([]pick, error) {
	source := pickSource{columnNames(schema.Columns), schema, opts.Prefix, opts.Suffix}
	picks := make([]pick, len(opts.Columns))
	for i, column := range opts.Columns {
		path, err := parsePath(column)
		if err != nil {
			return nil, err
		}
		if path[0].name == "" {
			picks[i] = source.byPosition(path)
		} else if picks[i], err = source.byName(column, path); err != nil {
			return nil, err
		}
	}
	return picks, nil
}

// pickSource is all that columns can be picked from.
type pickSource struct {
	names          []string
	schema         formats.Schema
	prefix, suffix []Constant
}

func (s pickSource) byPosition(path []step) pick {
	column := path[0].position - len(s.prefix)
	inSuffix := column - len(s.names)
	switch {
	case column < 0 && len(path) == 1:
		return pick{constant: &s.prefix[path[0].position]}
	case column < 0:
		return pick{}
	case inSuffix < 0 || s.schema.Columns == nil:
		return s.column(column, path[1:])
	case inSuffix < len(s.suffix) && len(path) == 1:
		return pick{constant: &s.suffix[inSuffix], fromSuffix: true}
	}
	return s.column(column, path[1:])
}

// byName prefers a name with dots in it to the nested value that it looks like.
func (s pickSource) byName(column string, path []step) (pick, error) {
	named := func(c Constant) bool { return c.Name == column }
	if i := slices.IndexFunc(s.prefix, named); i >= 0 {
		return pick{constant: &s.prefix[i]}, nil
	}
	if i := slices.Index(s.names, column); i >= 0 && !s.schema.SelfNamed {
		return s.column(i, nil), nil
	}
	if i := slices.IndexFunc(s.suffix, named); i >= 0 && !slices.Contains(s.names, column) {
		return pick{constant: &s.suffix[i], fromSuffix: true}, nil
	}
	if s.schema.SelfNamed {
		if len(path) == 1 {
			return pick{paths: [][]step{path}}, nil
		}
		return pick{paths: [][]step{{{name: column}}, path}}, nil
	}
	if i := slices.Index(s.names, path[0].name); i >= 0 {
		return s.column(i, path[1:]), nil
	}
	if s.schema.Columns == nil || len(s.names) > 0 && strings.Join(s.names, "") == "" {
		return pick{}, fmt.Errorf("cannot pick column %q: this file has no column names; "+
			"pick by position, as in columns=$0:$2, or name them with input_header or a schema", column)
	}
	return pick{}, nil
}

// column picks from one of the file's own columns.
func (s pickSource) column(i int, rest []step) pick {
	first := step{position: i}
	if s.schema.SelfNamed && i < len(s.names) {
		first.name = s.names[i]
	}
	return pick{paths: [][]step{append([]step{first}, rest...)}}
}

// wantedColumns is nil, for all, when the schema does not cover every row.
func wantedColumns(schema formats.Schema, picks []pick) []bool {
	if schema.Columns == nil || schema.SelfNamed {
		return nil
	}
	wanted := make([]bool, len(schema.Columns))
	for _, p := range picks {
		for _, path := range p.paths {
			if i := path[0].position; i < len(wanted) {
				wanted[i] = true
			}
		}
	}
	return wanted
}

// picker passes on the picked columns of each row.
type picker struct {
	tape
	picks []pick
	out   formats.RowWriter
}

func (p *picker) EndRow() error {
	if err := p.finish(); err != nil {
		return err
	}
	p.out.BeginRow()
	for _, pick := range p.picks {
		if c := pick.constant; c != nil && !c.Null {
			p.out.String(readOnlyBytes(c.Value))
		} else {
			p.replayValue(p.find(pick.paths), p.out)
		}
	}
	return p.out.EndRow()
}

func (p *picker) find(paths [][]step) int {
	for _, path := range paths {
		member := p.inRow(path[0])
		for _, s := range path[1:] {
			member = p.inside(member, s)
		}
		if member != absent {
			return member
		}
	}
	return absent
}

func (p *picker) inRow(s step) int {
	switch {
	case s.name != "":
		return p.search(0, len(p.tokens), s)
	case s.position < len(p.members):
		return p.members[s.position]
	}
	return absent
}

func (p *picker) inside(member int, s step) int {
	if member == absent {
		return absent
	}
	// The range is empty for a value that is not nested.
	return p.search(p.value(member)+1, p.next(member), s)
}

func (p *picker) search(member, end int, s step) int {
	for position := 0; member < end; position, member = position+1, p.next(member) {
		if s.name == "" && position == s.position || s.name != "" && p.isNamed(member, s.name) {
			return member
		}
	}
	return absent
}
