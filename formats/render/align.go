package render

import (
	"slices"

	"allfs/formats"
)

// aligner puts the fields of rows that name their own into the columns of the
// first row. Fields that have no column there follow as one map, so that a
// search still finds them.
type aligner struct {
	tape
	columnOf map[string]int
	out      formats.RowWriter

	placed  []int // the member in each column
	surplus []int // positions in the row
}

func newAligner(columnOf map[string]int, width int, out formats.RowWriter) *aligner {
	return &aligner{columnOf: columnOf, out: out, placed: make([]int, width)}
}

// indexByName gives a repeated name its first column. The value of a row that
// is no record has the empty name.
func indexByName(names []string) map[string]int {
	index := make(map[string]int, len(names))
	for i, name := range slices.Backward(names) {
		index[name] = i
	}
	return index
}

func (a *aligner) EndRow() error {
	if err := a.finish(); err != nil {
		return err
	}
	a.place()
	a.out.BeginRow()
	for _, member := range a.placed {
		a.replayValue(member, a.out)
	}
	if len(a.surplus) > 0 {
		a.out.BeginMap()
		for _, position := range a.surplus {
			name, ok := a.name(a.members[position])
			if !ok {
				name = positionName(position)
			}
			a.out.Key(readOnlyBytes(name))
			a.replayValue(a.members[position], a.out)
		}
		a.out.EndMap()
	}
	return a.out.EndRow()
}

func (a *aligner) place() {
	for i := range a.placed {
		a.placed[i] = absent
	}
	a.surplus = a.surplus[:0]
	for position, member := range a.members {
		name, named := a.name(member)
		column, ok := a.columnOf[name]
		if !named {
			column += position
		}
		if ok && column < len(a.placed) && a.placed[column] == absent {
			a.placed[column] = member
		} else {
			a.surplus = append(a.surplus, position)
		}
	}
}
