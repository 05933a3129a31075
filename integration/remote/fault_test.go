//go:build remote

package remote

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"allfs/integration/internal/genlog"
	"allfs/integration/internal/harness"
)

func open(t *testing.T, path string) *os.File {
	t.Helper()
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}

func TestReplacedFileNeverMixes(t *testing.T) {
	// Plain files of one size, so that nothing but the source can tell them apart.
	before, after := genlog.Bytes(32<<20, 1)[:32<<20], genlog.Bytes(32<<20, 2)[:32<<20]
	eachStore(t, func(t *testing.T, s store) {
		m := harness.Mount(t, s.put(t, harness.Tree(t, map[string][]byte{"app.log": before}), "replaced"), patient)
		f := open(t, m.Path("app.log"))
		start := make([]byte, 1000)
		if _, err := io.ReadFull(f, start); err != nil {
			t.Fatal(err)
		}
		s.put(t, harness.Tree(t, map[string][]byte{"app.log": after}), "replaced")
		rest, err := io.ReadAll(f)
		if err == nil || !bytes.HasPrefix(before, append(start, rest...)) {
			t.Errorf("read %d more bytes and then %v; want a part of the old file and an error", len(rest), err)
		}
		f.Close()

		// The failure has ended the listing's hold.
		harness.Eventually(t, func() error {
			if got, err := os.ReadFile(m.Path("app.log")); err != nil || !bytes.Equal(got, after) {
				return errors.Join(errors.New("not the new file"), err)
			}
			return nil
		})
	})
}

func TestReplacedFileGetsAnotherIndex(t *testing.T) {
	eachStore(t, func(t *testing.T, s store) {
		shared := "cache_dir=" + harness.Dir(t)
		var m *harness.Mounted
		for seed := range int64(2) {
			text := genlog.Bytes(1<<20, seed)
			url := s.put(t, harness.Tree(t, map[string][]byte{"app.log.gz": gzip(t, text)}), "reindexed")
			if m == nil {
				harness.Allfs(t, "index", url, "-o", shared).OK(t)
				m = harness.Mount(t, url, shared, "remote_ttl=100ms")
			}
			harness.Eventually(t, func() error {
				got := harness.Shell(t, `stat -c %s "$1" && tail -c 100 "$1"`, m.Path("app.log.gz")).Stdout
				if want := fmt.Sprintf("%d\n%s", len(text), text[len(text)-100:]); got != want {
					return fmt.Errorf("got %q, want %q", got, want)
				}
				return nil
			})
		}
	})
}

func TestServerStopsAndReturns(t *testing.T) {
	text := genlog.Bytes(96<<20, 3)
	local := harness.Tree(t, map[string][]byte{"app.log.gz": gzip(t, text)})
	eachStore(t, func(t *testing.T, s store) {
		url := s.put(t, local, "outage")
		for _, server := range s.servers {
			t.Run(server, func(t *testing.T) {
				cache := "cache_dir=" + harness.Dir(t)
				m := harness.Mount(t, url, cache, patient)
				start, got, complaint := catDuringOutage(t, m.Path("app.log.gz"), server)
				if len(got) == len(text) || !bytes.HasPrefix(text, got) {
					t.Errorf("cat printed %d bytes, which are no proper part of the text", len(got))
				}
				wantWords(t, complaint, "Input/output error")
				if _, err := os.Stat(m.Path("app.log.gz")); !errors.Is(err, syscall.EIO) {
					t.Errorf("stat: %v, want EIO and no size", err)
				}
				wantWords(t, fmt.Sprint(m.Status().Errors), "connection refused")

				start()
				size := fmt.Sprintln(len(text))
				all, _ := run(t, m, `cat app.log.gz; stat -c %s app.log.gz`)
				wantEqual(t, "after the outage", all, string(text)+size)
				m.Unmount()
				indexed, _ := run(t, harness.Mount(t, url, cache), `stat -c %s app.log.gz`)
				wantEqual(t, "the size in the index", indexed, size)
			})
		}
	})
}

// catDuringOutage stops a server once cat has started to print.
func catDuringOutage(t *testing.T, path, server string) (start func(), stdout []byte, stderr string) {
	var complaint strings.Builder
	cat := harness.Command(t, "cat", path)
	cat.Stderr = &complaint
	pipe, err := cat.StdoutPipe()
	if err = errors.Join(err, cat.Start()); err != nil {
		t.Fatal(err)
	}
	first := make([]byte, 1000)
	if _, err := io.ReadFull(pipe, first); err != nil {
		t.Fatal(err)
	}
	start = stop(t, server)
	rest, err := io.ReadAll(pipe)
	if failed := cat.Wait(); err != nil || failed == nil {
		t.Errorf("cat ended with %v, and its pipe with %v", failed, err)
	}
	return start, append(first, rest...), complaint.String()
}

// deadAddress is a port on loopback that nothing listens on.
func deadAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func TestBadSources(t *testing.T) {
	local := harness.Tree(t, map[string][]byte{"dir/file": {'x'}})
	inS3, inHDFS, dead := s3.put(t, local, "bad"), hdfs.put(t, local, "bad"), deadAddress(t)
	harness.Shell(t, `hadoop fs -chmod 700 "$1"`, inHDFS).OK(t)
	const secret = "wrong/secret+1"
	for _, c := range []struct {
		name, url, variable string
		want                []string
	}{
		{"wrong secret", inS3, "AWS_SECRET_ACCESS_KEY=" + secret, []string{"refused the credentials", "AWS_SECRET_ACCESS_KEY"}},
		{"wrong key", inS3, "AWS_ACCESS_KEY_ID=nobody", []string{"refused the credentials", "AWS_ACCESS_KEY_ID"}},
		{"unknown profile", inS3, "AWS_PROFILE=absent", []string{"profile", "absent"}},
		{"unknown bucket", "s3://absent/bad", "", []string{"has no bucket absent"}},
		{"unknown prefix", inS3 + "/di", "", []string{inS3 + "/di", "no key in the bucket"}},
		{"object", inS3 + "/dir/file", "", []string{"it is a file"}},
		{"no S3 server", inS3, "AWS_ENDPOINT_URL=http://" + dead, []string{dead, "connection refused"}},
		{"secret in S3 URL", "s3://key:" + secret + "@logs/bad", "", []string{"credentials go in"}},
		{"secret in endpoint", inS3, "AWS_ENDPOINT_URL=http://key:" + secret + "@" + dead, []string{"without credentials"}},
		{"unknown path", inHDFS + "/di", "", []string{inHDFS + "/di", "no such directory"}},
		{"file", inHDFS + "/dir/file", "", []string{"it is a file"}},
		{"wrong user", inHDFS, "HADOOP_USER_NAME=stranger", []string{"permission denied", "stranger", "HADOOP_USER_NAME"}},
		{"no namenode", "hdfs://" + dead + "/logs", "", []string{dead, "connection refused"}},
		{"secret in HDFS URL", "hdfs://me:" + secret + "@" + dead + "/logs", "", []string{"HADOOP_USER_NAME"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			mountpoint := harness.Dir(t)
			t.Cleanup(func() { harness.ForceUnmount(mountpoint) })
			r := allfsWith(t, strings.Fields(c.variable), c.url, mountpoint)
			if r.Exit != 1 || harness.IsMounted(mountpoint) {
				t.Errorf("exit status %d, want 1 and no mount", r.Exit)
			}
			t.Log(r.Stderr)
			wantWords(t, r.Stderr, c.want...)
			cat := allfsWith(t, strings.Fields(c.variable), "cat", c.url)
			if said := r.Stderr + cat.Stderr; strings.Contains(said, "wrong/") || strings.Contains(said, "secret+1") {
				t.Errorf("the secret is in:\n%s", said)
			}
		})
	}
}

func TestStatusAndLogHaveNoSecret(t *testing.T) {
	m := harness.Mount(t, s3.put(t, harness.Tree(t, map[string][]byte{"bad.gz": gzip(t, []byte("text\n"))[:15]}), "secrets"))
	said, _ := run(t, m, `cat bad.gz 2>&1; allfs status .; allfs status --json .; allfs explain s3://logs/secrets; cat /proc/self/mounts`)
	said += m.Log()
	wantWords(t, said, "s3://logs/secrets/bad.gz", "remote_requests")
	if strings.Contains(said, os.Getenv("AWS_SECRET_ACCESS_KEY")) {
		t.Errorf("the secret is in:\n%s", said)
	}
}

func TestProfile(t *testing.T) {
	url := s3.put(t, harness.Tree(t, map[string][]byte{"file": {'x'}}), "profile")
	profile := fmt.Sprintf("[profile logs]\nendpoint_url = %s\naws_access_key_id = %s\naws_secret_access_key = %s\n",
		os.Getenv("AWS_ENDPOINT_URL"), os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"))
	config := filepath.Join(harness.Tree(t, map[string][]byte{"config": []byte(profile)}), "config")
	variables := []string{"AWS_CONFIG_FILE=" + config, "AWS_PROFILE=logs", "AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=", "AWS_REGION="}
	wantEqual(t, "the file", allfsWith(t, variables, "cat", url+"/file").OK(t), "x")
}

func TestNameserviceWithADeadNamenode(t *testing.T) {
	hdfs.put(t, harness.Tree(t, map[string][]byte{"file": {'x'}}), "nameservice")
	// The client sorts the addresses, and so tries the dead one first.
	alive := strings.Replace(os.Getenv("HDFS_URL"), "hdfs://127.0.0.1", "localhost", 1)
	site := "<configuration>"
	for name, value := range map[string]string{
		"fs.defaultFS": "hdfs://prod", "dfs.nameservices": "prod", "dfs.ha.namenodes.prod": "a,b",
		"dfs.namenode.rpc-address.prod.a": deadAddress(t), "dfs.namenode.rpc-address.prod.b": "\n  " + alive + "\n",
	} {
		site += "<property><name>" + name + "</name><value>" + value + "</value></property>"
	}
	conf := "HADOOP_CONF_DIR=" + harness.Tree(t, map[string][]byte{"hdfs-site.xml": []byte(site + "</configuration>")})
	m := harness.MountWith(t, "hdfs:///logs/nameservice", func(cmd *exec.Cmd) { cmd.Env = append(cmd.Env, conf) })
	got, _ := run(t, m, `cat file`)
	wantEqual(t, "the file", got, "x")
	wantWords(t, m.Log(), "hdfs://prod/logs/nameservice")
}
