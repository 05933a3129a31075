package formatstest

import "testing"

func TestCompareJSONLines(t *testing.T) {
	for _, c := range []struct {
		got, want string
		same      bool
	}{
		{`{"a":1e-7,"b":"é"}` + "\n", `{"a": 1e-07, "b": "\u00e9"}` + "\n", true},
		{"1.50\n", "1.5\n", true},
		{`{"a":1,"b":2}` + "\n", `{"b":2,"a":1}` + "\n", false},
		{"9007199254740993\n", "9007199254740992\n", false},
		{"0.0\n", "-0.0\n", false},
		{"\"1\"\n", "1\n", false},
		{"1 2\n", "1\n", false},
		{"1", "1\n", false},
		{"1\n\n", "1\n", false},
	} {
		if err := compareJSONLines([]byte(c.got), []byte(c.want)); (err == nil) != c.same {
			t.Errorf("%q against %q: %v", c.got, c.want, err)
		}
	}
}
