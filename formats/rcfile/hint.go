package rcfile

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"allfs/formats/internal/hive"
)

// hintRows is how many rows are looked at.
const hintRows = 100

// hintAtBinary warns if a good part of some column cannot be text. That is a
// guess, so it never changes how cells are read.
func (t *table) hintAtBinary(columns []column, rows int) {
	suspect := -1
	for i, c := range columns { // c is a copy, and reading it moves nothing
		filled, odd := 0, 0
		for row := 0; c.loaded && row < min(rows, hintRows); row++ {
			cell := c.next()
			if string(cell) == hive.NullText {
				return
			}
			if len(cell) > 0 {
				filled++
			}
			if looksBinary(cell) {
				odd++
			}
		}
		if suspect < 0 && 5*odd > filled {
			suspect = i
		}
	}
	if suspect >= 0 {
		t.opts.Warn(fmt.Sprintf("the cells of column $%d look binary; if they are, give the column types in a rule "+
			"such as file.extension.loaders=rc:HiveColumnarLoader('id int,name string','-binary')", suspect))
	}
}

// looksBinary allows for the control characters that divide nested values, but
// not for one by itself, which is how a small number looks.
func looksBinary(cell []byte) bool {
	return len(cell) == 1 && cell[0] < ' ' || bytes.IndexByte(cell, 0) >= 0 || !utf8.Valid(cell)
}
