package s3

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/assay-eval/assay/internal/storage"
)

// statusOf returns 0 if no server answered.
func statusOf(err error) int {
	answer, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || answer.Response == nil || answer.Response.Response == nil {
		return 0
	}
	return answer.HTTPStatusCode()
}

// explain words a failure by its code alone, since a server's own message may repeat a key or a token.
func explain(err error, permission string) error {
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	status := statusOf(err)
	if status < http.StatusMultipleChoices {
		return explainNoAnswer(err)
	}
	code := codeOf(err)
	switch code {
	case "NoSuchBucket":
		return errors.New("there is no such bucket; check its name, and AWS_ENDPOINT_URL")
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken":
		return fmt.Errorf("the store does not accept the keys (%s); check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE", code)
	case "ExpiredToken", "TokenRefreshRequired":
		return errCredentials
	case "RequestTimeTooSkewed":
		return errors.New("this machine's clock is too far from the store's; set it right")
	case "InvalidObjectState":
		return errors.New("the object is archived; restore it first")
	case "PermanentRedirect", "TemporaryRedirect", "MovedPermanently", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException":
		return fmt.Errorf("the bucket is in another region; set AWS_REGION to %s", regionOf(err))
	}
	if status == http.StatusForbidden {
		return fmt.Errorf("%w; use keys that are allowed %s here", storage.ErrDenied, permission)
	}
	return fmt.Errorf("the store answered %d (%s); check AWS_ENDPOINT_URL and AWS_REGION, or run again later", status, code)
}

var (
	plainCode   = regexp.MustCompile(`^(?:[A-Z][a-z]+){1,8}$`)
	plainRegion = regexp.MustCompile(`^[-a-z0-9]{1,32}$`)
)

func codeOf(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok && plainCode.MatchString(refusal.ErrorCode()) {
		return refusal.ErrorCode()
	}
	return http.StatusText(statusOf(err))
}

func regionOf(err error) string {
	answer, _ := errors.AsType[*smithyhttp.ResponseError](err)
	if region := answer.Response.Header.Get("X-Amz-Bucket-Region"); plainRegion.MatchString(region) {
		return region
	}
	return "the bucket's"
}

func explainNoAnswer(err error) error {
	if network, ok := errors.AsType[*net.OpError](err); ok { // It has the host, and not the URL.
		return fmt.Errorf("the store cannot be reached (%s); check AWS_ENDPOINT_URL and the network", network.Error())
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("the store's certificate is not trusted; name its authority's with AWS_CA_BUNDLE")
	}
	return errors.New("no whole answer came from the store; check the network, the credentials, and that AWS_ENDPOINT_URL is as in https://host:port")
}
