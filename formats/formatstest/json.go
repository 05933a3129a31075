package formatstest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"strings"
	"unicode/utf8"
)

// compareJSONLines minds key order and exact numbers, but not the spelling of
// escapes and exponents.
func compareJSONLines(got, want []byte) error {
	gotLines, wantLines := bytes.Split(got, []byte("\n")), bytes.Split(want, []byte("\n"))
	for i := range min(len(gotLines), len(wantLines)) {
		if err := compareJSON(gotLines[i], wantLines[i]); err != nil {
			return fmt.Errorf("line %d: %w\n got: %.2000s\nwant: %.2000s", i+1, err, gotLines[i], wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		return fmt.Errorf("got %d lines, want %d", len(gotLines)-1, len(wantLines)-1)
	}
	return nil
}

func compareJSON(got, want []byte) error {
	if bytes.Equal(got, want) {
		return nil
	}
	if !json.Valid(got) || !utf8.Valid(got) {
		return errors.New("not valid JSON")
	}
	gotTokens, wantTokens := json.NewDecoder(bytes.NewReader(got)), json.NewDecoder(bytes.NewReader(want))
	gotTokens.UseNumber()
	wantTokens.UseNumber()
	for {
		g, gotErr := gotTokens.Token()
		w, wantErr := wantTokens.Token()
		if errors.Is(gotErr, io.EOF) && errors.Is(wantErr, io.EOF) {
			return nil
		}
		if gotErr != nil || wantErr != nil || !sameToken(g, w) {
			return fmt.Errorf("got %#v, want %#v", g, w)
		}
	}
}

func sameToken(a, b json.Token) bool {
	x, aIsNumber := a.(json.Number)
	y, bIsNumber := b.(json.Number)
	if !aIsNumber || !bIsNumber || x == y {
		return a == b
	}
	p, pOK := new(big.Rat).SetString(string(x))
	q, qOK := new(big.Rat).SetString(string(y))
	// A Rat has no negative zero.
	sameSign := strings.HasPrefix(string(x), "-") == strings.HasPrefix(string(y), "-")
	return pOK && qOK && sameSign && p.Cmp(q) == 0
}
