package store

import (
	"strconv"
	"strings"

	"github.com/linkedin/goavro/v2"

	"allfs/formats/avro/internal/schema"
)

// The choice of a branch for a nested value is remembered for the row. Trying
// each branch afresh at each level would take time exponential in the depth.
type (
	choice struct {
		union *schema.Type
		value *value
	}
	outcome struct {
		datum any
		bad   *misfit
	}
)

func (f *fitter) union(t *schema.Type, v *value) (any, *misfit) {
	if len(v.members) == 0 {
		return f.choose(t, v)
	}
	o, ok := f.choices[choice{t, v}]
	if !ok {
		o.datum, o.bad = f.choose(t, v)
		if f.choices == nil {
			f.choices = map[choice]outcome{}
		}
		f.choices[choice{t, v}] = o
	}
	return o.datum, o.bad
}

// choose takes the branch that a wrapper such as {"int": 1} names, else the first
// that suits the value, else the first that can hold it. If none can, it blames
// the branch that got furthest.
func (f *fitter) choose(t *schema.Type, v *value) (datum any, worst *misfit) {
	try := func(branch *schema.Type, inner *value) bool {
		fitted, bad := f.fit(branch, inner)
		switch {
		case bad == nil:
			datum = goavro.Union(f.branchName(branch), fitted)
		case bad.value == v: // the whole union is the better explanation
		case worst == nil || bad.depth > worst.depth && worst.value == nil:
			worst = bad
		}
		return bad == nil
	}
	if v.kind == jsonObject && len(v.members) == 1 && !f.inDefault {
		for _, branch := range t.Branches {
			if inner := &v.members[0]; isCalled(branch, inner.key) && try(branch, inner) {
				return datum, nil
			}
		}
	}
	for _, suited := range []bool{true, false} {
		for _, branch := range t.Branches {
			if suits(branch, v) == suited && try(branch, v) {
				return datum, nil
			}
		}
	}
	if worst == nil {
		return nil, notA(t, v)
	}
	return nil, worst
}

func (f *fitter) branchName(t *schema.Type) string {
	if name, ok := f.names[t]; ok {
		return name
	}
	return t.Name
}

func isCalled(t *schema.Type, name string) bool {
	return t.Name == name || t.Name[strings.LastIndexByte(t.Name, '.')+1:] == name
}

// suits reports whether a value that fits t is one that allfs could have printed
// for it, and is not more likely to be plain text. So 1 goes to a long before a
// double, and 0.123456789012 to a double before a float.
func suits(t *schema.Type, v *value) bool {
	if v.kind == jsonString {
		return t.Kind != schema.Bytes && t.Kind != schema.Fixed && t.Kind != schema.Float && t.Kind != schema.Double
	}
	if v.kind != jsonNumber {
		return true
	}
	whole := !strings.ContainsAny(v.text, ".eE")
	switch t.Kind {
	case schema.Int, schema.Long:
		return whole
	case schema.Float:
		wide, _ := strconv.ParseFloat(v.text, 64)
		narrow, _ := strconv.ParseFloat(strconv.FormatFloat(wide, 'e', -1, 32), 64)
		return !whole && narrow == wide
	case schema.Double:
		return !whole
	}
	return t.Kind == schema.Decimal || t.Kind == schema.BigDecimal
}
