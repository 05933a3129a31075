package resolve_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"testing"

	"allfs/conf"
	"allfs/formats"
	"allfs/formats/formatstest"
	"allfs/formats/render"
	"allfs/partition"
	"allfs/resolve"
)

type outcome struct {
	plan   *resolve.Plan
	schema string
	text   []byte
	err    error
}

func noSibling(string) ([]byte, error) { return nil, fs.ErrNotExist }

func head(data []byte) []byte { return data[:min(len(data), formats.HeadSize)] }

// read follows a plan with every layer in memory.
func read(r *resolve.Resolver, location string, data []byte, sibling func(string) ([]byte, error)) (o outcome) {
	unwrap := func(c *formats.Codec) (_ []byte, err error) {
		data, err = formatstest.Decode(data, c.Open, &formatstest.Recorder{})
		return head(data), err
	}
	o.plan, o.err = r.Resolve(resolve.File{
		Path: location, Head: head(data), Partitions: partition.FromPath(path.Dir(location)), Unwrap: unwrap, Sibling: sibling,
	})
	if o.err == nil && o.plan.Program() != nil {
		_, o.err = unwrap(o.plan.Program())
	}
	if o.err == nil {
		o.schema, o.err = o.plan.Schema(formatstest.Input(data))
	}
	if o.text = data; o.err != nil || !o.plan.Rows() {
		return o
	}
	o.text, o.err = formatstest.Decode(data, func(in formats.Input, from formats.Checkpoint, obs formats.Observer) (io.ReadCloser, error) {
		text, err := o.plan.Open(in, obs.Warn)
		if err != nil {
			return nil, err
		}
		return text.Open(from, obs)
	}, &formatstest.Recorder{})
	return o
}

func mustRead(t *testing.T, cfg conf.Config, location string, data []byte) outcome {
	t.Helper()
	o := read(newResolver(t, cfg), location, data, noSibling)
	if o.err != nil {
		t.Fatalf("%s: %v", location, o.err)
	}
	return o
}

func newResolver(t testing.TB, cfg conf.Config) *resolve.Resolver {
	t.Helper()
	r, err := resolve.New(&cfg, func(message string) { t.Error(message) })
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func codecNames(p *resolve.Plan) string {
	var names []string
	for _, c := range p.Codecs {
		names = append(names, c.Name)
	}
	return strings.Join(names, " ")
}

func TestEveryFixture(t *testing.T) {
	loaders := map[string]string{
		"stream": "PigStorage", "seq": "SequenceFileLoader", "rc": "HiveColumnarLoader", "rc-binary": "HiveColumnarLoader",
		"avro": "AvroStorage", "parquet": "ParquetLoader", "orc": "OrcStorage",
	}
	for _, f := range formatstest.Fixtures(t, "") {
		t.Run(f.Family+"/"+f.Name, func(t *testing.T) {
			cfg := conf.Config{HexBytes: true}
			if f.HiveTypes != "" {
				cfg.Rules = fmt.Sprintf("rc:HiveColumnarLoader('%s','-binary')", hiveSchema(f.HiveTypes))
			}
			name, codecs := f.Name, 1
			if f.Family != "stream" {
				name, codecs = "part-0", 0
			}
			o := mustRead(t, cfg, "/data/"+name, f.Stored(t))
			loader, _, _ := strings.Cut(o.plan.Loader, "(")
			if loader != loaders[f.Family] || len(o.plan.Codecs) != codecs || o.plan.Rows() != (codecs == 0) || o.plan.Lines() {
				t.Errorf("got loader %s, codecs %q, rows %v, lines %v", loader, codecNames(o.plan), o.plan.Rows(), o.plan.Lines())
			}
			f.Check(t, o.text)
		})
	}
}

// hiveSchema names each of a list of types.
func hiveSchema(types string) string {
	schema, depth := "c ", 0
	for i, r := range types {
		schema += string(r)
		switch {
		case r == '(' || r == '<':
			depth++
		case r == ')' || r == '>':
			depth--
		case r == ',' && depth == 0:
			schema += fmt.Sprintf("c%d ", i)
		}
	}
	return schema
}

func TestValuesAreLines(t *testing.T) {
	for _, c := range []struct {
		fixture string
		cfg     conf.Config
		split   *strings.Replacer
	}{
		{"hive-style.seq", conf.Config{Hive: true}, strings.NewReplacer("\x01", "\t", `\N`, "", "\t", `\t`)},
		{"hive-style.seq", conf.Config{Rules: `seq:PigStorage('\x01')`}, strings.NewReplacer("\x01", "\t", "\t", `\t`)},
		{"types-int-long-block.seq", conf.Config{Rules: `seq:PigStorage('0')`}, strings.NewReplacer("0", "\t")},
	} {
		f := formatstest.Named(t, "seq", c.fixture)
		native := mustRead(t, conf.Config{HexBytes: true}, "/f", f.Stored(t)).text
		f.Check(t, native)
		var want strings.Builder
		for line := range strings.Lines(string(native)) {
			_, value, _ := strings.Cut(line, "\t")
			want.WriteString(c.split.Replace(value))
		}
		if got := mustRead(t, c.cfg, "/f", f.Stored(t)).text; string(got) != want.String() {
			t.Errorf("%s: got %.200q, want %.200q", c.fixture, got, want.String())
		}
	}
}

func TestDigest(t *testing.T) {
	seq := string(formatstest.Named(t, "seq", "hive-style.seq").Stored(t))
	type variant struct {
		cfg                conf.Config
		path, data, schema string
	}
	csv := func(rules string) conf.Config {
		return conf.Config{Output: render.CSV, Rules: rules, ExecAllowed: true}
	}
	// The variants of a group have one digest, and no two groups share it.
	groups := [][]variant{
		{{path: "/a"}, {path: "/b.csv"}, {cfg: conf.Config{HexBytes: true, Rules: "txt:TextLoader"}, path: "/k=v/a"}},
		{{path: "/a", data: string(gzipped([]byte("x")))}},
		{{cfg: csv(""), path: "/a"}, {cfg: csv(`txt:LzoPigStorage('\t')`), path: "/k=v/b"}},
		{{cfg: csv(""), path: "/a.csv"}},
		{{cfg: csv(""), path: "/a", schema: `{"fields":[{"type":10}]}`}},
		{{cfg: csv(""), path: "/a", schema: `{"fields":[{"type":15}]}`}},
		{{cfg: csv("txt:PigStorage(',')"), path: "/a"}},
		{{cfg: csv("txt:PigStorage(',','-tagFile')"), path: "/a"}, {cfg: csv("txt:PigStorage(',','-tagFile')"), path: "/d/a"}},
		{{cfg: csv("txt:PigStorage(',','-tagFile')"), path: "/b"}},
		{{cfg: csv("txt:Exec('cat')"), path: "/a"}},
		{{cfg: csv("txt:Exec('cat -n')"), path: "/a"}},
		{{cfg: conf.Config{Output: render.CSV, Header: true}, path: "/a"}},
		{{cfg: conf.Config{Output: render.TSV}, path: "/a"}},
		{{cfg: conf.Config{InputHeader: true}, path: "/a"}},
		{{cfg: conf.Config{Hive: true}, path: "/a"}},
		{{cfg: conf.Config{Columns: []string{"$1"}}, path: "/a"}},
		{{cfg: conf.Config{PartitionColumns: true}, path: "/k=1/a"}, {cfg: conf.Config{PartitionColumns: true}, path: "/x/k=1/b"}},
		{{cfg: conf.Config{PartitionColumns: true}, path: "/k=2/a"}},
		{{path: "/a", data: seq}, {cfg: conf.Config{InputHeader: true}, path: "/b.seq", data: seq}},
		{{cfg: conf.Config{HexBytes: true}, path: "/a", data: seq}},
		{{cfg: conf.Config{Hive: true}, path: "/a", data: seq}},
	}
	groupOf := map[[32]byte]int{}
	for i, group := range groups {
		for j, v := range group {
			sibling := noSibling
			if v.schema != "" {
				sibling = func(string) ([]byte, error) { return []byte(v.schema), nil }
			}
			if v.data == "" {
				v.data = "x\n"
			}
			o := read(newResolver(t, v.cfg), v.path, []byte(v.data), sibling)
			if o.err != nil {
				t.Fatal(o.err)
			}
			if other, seen := groupOf[o.plan.Digest()]; seen != (j > 0) || seen && other != i {
				t.Errorf("variant %d of group %d: digest seen before: %v, in group %d", j, i, seen, other)
			}
			groupOf[o.plan.Digest()] = i
		}
	}
}

func TestErrorsOfTheFilePassThrough(t *testing.T) {
	r := newResolver(t, conf.Config{Output: render.CSV})
	_, err := r.Resolve(resolve.File{Path: "/a", Head: gzipped(nil), Unwrap: func(*formats.Codec) ([]byte, error) { return nil, fs.ErrClosed }})
	if !errors.Is(err, fs.ErrClosed) {
		t.Errorf("got %v, want the error of Unwrap", err)
	}
	if o := read(r, "/a", []byte("x"), func(string) ([]byte, error) { return nil, fs.ErrPermission }); !errors.Is(o.err, fs.ErrPermission) {
		t.Errorf("got %v, want the error of Sibling", o.err)
	}
}

func TestExecNeedsLeave(t *testing.T) {
	cfg := &conf.Config{Rules: "x:Mine", Aliases: map[string]string{"Mine": "Exec('cat')"}, ExecRefusal: "others can write it"}
	if _, err := resolve.New(cfg, func(string) {}); err == nil || !strings.Contains(err.Error(), "refused, because others can write it") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func BenchmarkResolve(b *testing.B) {
	r := newResolver(b, conf.Config{Output: render.TSV, Rules: "gz:type1:PigStorage(','),gz:type2:PigStorage(':'),bz2:TextLoader,rc:HiveColumnarLoader"})
	text := head([]byte(strings.Repeat("a line of a log\n", 1000)))
	f := resolve.File{
		Path: "/logs/type1/dt=2024-03-01/app.log.gz", Head: gzipped(text), Sibling: noSibling,
		Unwrap: func(*formats.Codec) ([]byte, error) { return text, nil },
	}
	b.ReportAllocs()
	for b.Loop() {
		p, err := r.Resolve(f)
		if err != nil {
			b.Fatal(err)
		}
		p.Digest()
	}
}

func FuzzRules(f *testing.F) {
	for _, script := range cases(f) {
		if _, rules, ok := strings.Cut(script, "file.extension.loaders"); ok {
			rules, _, _ = strings.Cut(rules[1:], "\n")
			f.Add(rules, "PigStorage(',')", "/type1/a.log.gz")
		}
	}
	f.Fuzz(func(t *testing.T, rules, alias, location string) {
		r, err := resolve.New(&conf.Config{Rules: rules, Aliases: map[string]string{"Type1Loader": alias}}, func(string) {})
		if err != nil {
			if !strings.Contains(err.Error(), ", entry ") && !strings.HasPrefix(err.Error(), "allfs.loader.") {
				t.Errorf("error %q points at no entry", err)
			}
			return
		}
		if o := read(r, location, []byte("{}\n"), noSibling); o.plan != nil && (o.plan.Loader == "" || o.plan.Reason == "") {
			t.Errorf("the plan %+v does not explain itself", o.plan)
		}
	})
}
