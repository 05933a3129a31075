package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/logging"
	"github.com/cespare/xxhash/v2"
)

// bucket is the service of S3.
type bucket struct {
	client   *s3.Client
	name     string
	requests *requests
	opened   int64 // stands in for the time of a directory, which has none
}

var bucketName = regexp.MustCompile(`^[A-Za-z0-9._-]+$`)

func openS3(ctx context.Context, name, prefix string, ttl time.Duration, r *requests) (Tree, error) {
	if !bucketName.MatchString(name) { // and is not repeated, for it may be KEY:SECRET@BUCKET
		return nil, errors.New("an S3 URL is s3://BUCKET/PREFIX; credentials go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or in a profile")
	}
	location := "s3://" + name
	if prefix != "" {
		prefix = strings.TrimSuffix(prefix, "/")
		location, prefix = location+"/"+prefix, prefix+"/"
	}
	client, err := newS3Client(ctx, r)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: location, Err: err}
	}
	return openRemote(ctx, &bucket{client, name, r, time.Now().UnixMilli()}, r, location, prefix, ttl)
}

func newS3Client(ctx context.Context, r *requests) (*s3.Client, error) {
	transport := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.DialContext, t.MaxIdleConnsPerHost = r.dial, maxRequests
	})
	cfg, err := config.LoadDefaultConfig(ctx,
		config.WithHTTPClient(transport), config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, permanentf("cannot load the AWS configuration: %v", err)
	}
	client := s3.NewFromConfig(cfg, func(o *s3.Options) {
		o.HTTPClient = countingClient{cfg.HTTPClient, r}
		o.Credentials = discreetCredentials{cfg.Credentials}
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0 // it would not cover the body
		o.UsePathStyle = o.BaseEndpoint != nil
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired // a range has none
	})
	if endpoint := client.Options().BaseEndpoint; endpoint != nil {
		if u, err := url.Parse(*endpoint); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" {
			return nil, permanentf("AWS_ENDPOINT_URL or the profile's endpoint_url must be like https://HOST:PORT, without credentials")
		}
	}
	return client, nil
}

type countingClient struct {
	client   aws.HTTPClient
	requests *requests
}

func (c countingClient) Do(request *http.Request) (*http.Response, error) {
	c.requests.sent.Add(1)
	return c.client.Do(request)
}

func (b *bucket) streams() bool { return false }

// close leaves idle connections to end by their silence.
func (b *bucket) close() {}

func (b *bucket) top(ctx context.Context, key string) (object, error) {
	p, err := b.page(ctx, key, "", "", 1)
	if moved, ok := errors.AsType[*wrongRegion](err); ok {
		b.client = s3.New(b.client.Options(), func(o *s3.Options) { o.Region = moved.region })
		p, err = b.page(ctx, key, "", "", 1)
	}
	if err != nil {
		return object{}, err
	} else if key == "" || p.any() {
		return b.directory(key, ""), nil
	}
	dir, name := path.Split(strings.TrimSuffix(key, "/"))
	p, err = b.page(ctx, dir, name, "", 1)
	if err == nil && slices.ContainsFunc(p.objects, func(o object) bool { return o.name == name }) {
		return object{}, errNotDirectory
	} else if isTransient(err) {
		return object{}, err
	}
	return object{}, &failure{kind: fs.ErrNotExist, text: "no key in the bucket starts with this prefix; check its spelling and case"}
}

// findSize is room for the names that sort between NAME and NAME/, such as NAME.1.
const findSize = 32

// find lists too, since that tells of a file and a directory in one request.
func (b *bucket) find(ctx context.Context, dir, name string) ([]object, error) {
	p, err := b.page(ctx, dir, name, "", findSize)
	if err != nil {
		return nil, err
	}
	decided := p.next == "" || slices.ContainsFunc(p.objects, func(o object) bool {
		return o.name > name+"/" || o.name == name && o.mode.IsDir()
	})
	var found []object
	for _, o := range p.objects {
		if o.name == name {
			found = append(found, o)
		}
	}
	if !decided {
		if p, err = b.page(ctx, dir+name+"/", "", "", 1); p.any() {
			found = append(found, b.directory(dir+name+"/", name))
		}
	}
	return found, err
}

func (b *bucket) list(ctx context.Context, dir, from string) ([]object, string, error) {
	p, err := b.page(ctx, dir, "", from, pageSize)
	return p.objects, p.next, err
}

// page is one answer to ListObjectsV2.
type page struct {
	objects []object
	marker  bool // the empty object with which some tools make a directory
	next    string
}

func (p page) any() bool { return len(p.objects) > 0 || p.marker || p.next != "" }

// page lists the entries of dir whose names begin with start.
func (b *bucket) page(ctx context.Context, dir, start, from string, size int32) (page, error) {
	in := &s3.ListObjectsV2Input{
		Bucket: &b.name, Prefix: aws.String(dir + start), Delimiter: aws.String("/"), MaxKeys: &size,
		EncodingType: types.EncodingTypeUrl, // XML cannot carry every key
	}
	if from != "" {
		in.ContinuationToken = &from
	}
	out, err := b.client.ListObjectsV2(ctx, in)
	if err != nil {
		return page{}, b.explain(err, "s3:ListBucket")
	}
	p := page{}
	if aws.ToBool(out.IsTruncated) {
		if p.next = aws.ToString(out.NextContinuationToken); p.next == "" || p.next == from {
			return page{}, permanentf("%s cut a listing short and did not say where it goes on", b.server())
		}
	} else if out.IsTruncated == nil && out.Name == nil {
		return page{}, permanentf("%s does not answer like S3; check AWS_ENDPOINT_URL", b.server())
	}
	for _, prefix := range out.CommonPrefixes {
		name, err := listedName(prefix.Prefix, out.EncodingType, dir, "/")
		if err != nil {
			return page{}, err
		}
		p.objects = append(p.objects, b.directory(dir+name+"/", name))
	}
	for _, o := range out.Contents {
		name, err := listedName(o.Key, out.EncodingType, dir, "")
		switch {
		case err != nil:
			return page{}, err
		case name == "" && aws.ToInt64(o.Size) == 0:
			p.marker = true
		default:
			p.objects = append(p.objects, b.file(dir+name, name, o))
		}
	}
	return p, nil
}

// listedName returns the part of a listed key between dir and suffix.
func listedName(listed *string, encoding types.EncodingType, dir, suffix string) (_ string, err error) {
	key := aws.ToString(listed)
	if encoding == types.EncodingTypeUrl {
		key, err = url.QueryUnescape(key)
	}
	name, inside := strings.CutPrefix(key, dir)
	name, ends := strings.CutSuffix(name, suffix)
	if err != nil || !inside || !ends || strings.Contains(name, "/") {
		return "", permanentf("the server listed %q, which is no entry of %q", aws.ToString(listed), dir)
	}
	return name, nil
}

// id leaves the top bits clear, where the mount numbers its virtual entries.
func (b *bucket) id(kind, key string) uint64 {
	return xxhash.Sum64String(kind+b.name+"/"+key)>>2 | 1<<32
}

func (b *bucket) directory(key, name string) object {
	return object{name: name, tag: "directory", id: b.id("d", key), modified: b.opened, mode: fs.ModeDir | 0o555}
}

func (b *bucket) file(key, name string, o types.Object) object {
	return object{
		name: name, tag: objectTag(o.ETag, o.LastModified), id: b.id("f", key),
		size: max(aws.ToInt64(o.Size), 0), modified: aws.ToTime(o.LastModified).UnixMilli(), mode: 0o444,
	}
}

// objectTag is the ETag in its quotes, or the time if the server keeps none.
func objectTag(etag *string, modified *time.Time) string {
	if bare := strings.Trim(aws.ToString(etag), `"`); bare != "" {
		return `"` + bare + `"`
	}
	return fmt.Sprint(aws.ToTime(modified).Unix())
}

func (b *bucket) read(ctx context.Context, file Info, p []byte, offset int64) error {
	span := fmt.Sprintf("%d-%d", offset, offset+int64(len(p))-1)
	in := &s3.GetObjectInput{Bucket: &b.name, Key: &file.key, Range: aws.String("bytes=" + span)}
	if strings.HasPrefix(file.Tag, `"`) {
		in.IfMatch = &file.Tag
	}
	out, err := b.client.GetObject(ctx, in)
	if err != nil {
		return b.explain(err, "s3:GetObject")
	}
	defer out.Body.Close()
	if in.IfMatch == nil {
		out.ETag = nil
	}
	// Not every server heeds If-Match and Range.
	whole := out.ContentRange == nil && int64(len(p)) == file.Size && aws.ToInt64(out.ContentLength) == file.Size
	switch got := aws.ToString(out.ContentRange); {
	case objectTag(out.ETag, out.LastModified) != file.Tag, got != "" && !strings.HasSuffix(got, fmt.Sprint("/", file.Size)):
		return errReplaced
	case !whole && !strings.HasPrefix(got, "bytes "+span+"/"):
		return permanentf("%s did not send the range of bytes that it was asked for", b.server())
	}
	n, err := io.ReadFull(out.Body, p)
	b.requests.bytes.Add(int64(n))
	if err != nil {
		return transientf("lost %s: %s", b.server(), networkCause(err))
	}
	return nil
}
