package source

import (
	"context"
	"crypto/tls"
	"errors"
	"io/fs"
	"net/http"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

const credentialsCure = "check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"

// discreetCredentials words the errors of a provider.
type discreetCredentials struct{ provider aws.CredentialsProvider }

func (c discreetCredentials) Retrieve(ctx context.Context) (aws.Credentials, error) {
	credentials, err := c.provider.Retrieve(ctx)
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok { // which quotes what the program printed
		return credentials, permanentf("the credential_process of the AWS profile gave no credentials; run it by hand to see why")
	} else if err != nil {
		return credentials, permanentf("found no AWS credentials; %s (%v)", credentialsCure, err)
	}
	return credentials, nil
}

// wrongRegion is the kind of a failure that names the bucket's region.
type wrongRegion struct{ region string }

func (w *wrongRegion) Error() string { return "the bucket is in " + w.region }

func (b *bucket) server() string {
	if endpoint := b.client.Options().BaseEndpoint; endpoint != nil {
		return *endpoint
	}
	return "S3 in " + b.client.Options().Region
}

// explain words the error of a request that needs this permission. It repeats
// only the code of a server's answer, whose message may quote the credentials.
func (b *bucket) explain(err error, permission string) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return permanentf("cannot trust %s: %v; name its authority's certificate in AWS_CA_BUNDLE", b.server(), bad.Err)
	}
	if unsent, ok := errors.AsType[*url.Error](err); ok {
		return transientf("cannot reach %s: %s; check that it is up, and AWS_ENDPOINT_URL", b.server(), networkCause(unsent.Err))
	}
	answer, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok {
		return permanentf("%v", err)
	}
	api, ok := errors.AsType[smithy.APIError](err)
	if status := answer.HTTPStatusCode(); !ok && status < http.StatusMultipleChoices {
		return transientf("cannot read the answer of %s: %s", b.server(), networkCause(answer.Err))
	} else if !ok {
		return b.refusal(answer.Response.Response, http.StatusText(status), permission)
	}
	return b.refusal(answer.Response.Response, api.ErrorCode(), permission)
}

func (b *bucket) refusal(answer *http.Response, code, permission string) *failure {
	if region := answer.Header.Get("X-Amz-Bucket-Region"); region != "" && region != b.client.Options().Region {
		return &failure{kind: &wrongRegion{region}, text: "the bucket is in another region; set AWS_REGION=" + region}
	}
	switch code {
	case "NoSuchBucket":
		return permanentf("%s has no bucket %s; check its name, and AWS_ENDPOINT_URL", b.server(), b.name)
	case "InvalidAccessKeyId", "SignatureDoesNotMatch":
		return permanentf("%s refused the credentials (%s); %s", b.server(), code, credentialsCure)
	case "ExpiredToken", "InvalidToken", "TokenRefreshRequired":
		return permanentf("%s refused the session token (%s); get a new one and mount again", b.server(), code)
	case "RequestTimeTooSkewed":
		return permanentf("the clocks of this machine and %s differ too much; set the clock", b.server())
	case "AuthorizationHeaderMalformed", "PermanentRedirect":
		return permanentf("%s answered %s; check AWS_REGION", b.server(), code)
	case "InvalidObjectState":
		return permanentf("the object is archived; restore it first")
	case "NoSuchKey", "PreconditionFailed", "InvalidRange":
		if permission == "s3:GetObject" {
			return errReplaced
		}
	}
	switch status := answer.StatusCode; {
	case status == http.StatusForbidden:
		return &failure{kind: fs.ErrPermission, text: "access denied (" + code + "); the credentials need " + permission + ", so " + credentialsCure}
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests, code == "RequestTimeout":
		return transientf("%s answered %d (%s)", b.server(), status, code)
	default:
		return permanentf("%s answered %d (%s); check the URL and AWS_ENDPOINT_URL", b.server(), status, code)
	}
}
