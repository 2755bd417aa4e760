package s3

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"github.com/assay-eval/assay/internal/storage"
	"github.com/assay-eval/assay/internal/suggest"
)

// stallTimeout is how long a server may send nothing.
const stallTimeout = time.Minute

// The SDK's own words can quote a file of keys or what a credential process printed, so they are never passed on.
var (
	errSettings    = errors.New("the AWS settings cannot be read; check the AWS_ variables and the files in ~/.aws, as with aws configure list")
	errCredentials = errors.New("there are no AWS credentials, or they have expired; " +
		"set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or sign in again")
)

func connect(ctx context.Context) (storage.Store, error) {
	cfg, err := config.LoadDefaultConfig(ctx,
		config.WithDefaultRegion("us-east-1"),
		config.WithLogger(logging.Nop{}),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithReadTimeout(stallTimeout)),
	)
	if absent, ok := errors.AsType[config.SharedConfigProfileNotExistError](err); ok {
		return nil, fmt.Errorf("there is no AWS profile %s; correct AWS_PROFILE, or unset it", suggest.Quote(absent.Profile))
	}
	if err != nil {
		return nil, errSettings
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return nil, errCredentials
	}
	client := sdk.NewFromConfig(cfg, func(o *sdk.Options) {
		o.HTTPClient = clientOfJob(ctx, cfg.HTTPClient.(*awshttp.BuildableClient))
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired // A range has no checksum.
		if o.BaseEndpoint != nil {
			suitOtherStores(o)
		}
	})
	return store{client}, nil
}

// clientOfJob returns one whose connections end with ctx, so that many short jobs leave none open.
func clientOfJob(ctx context.Context, base *awshttp.BuildableClient) aws.HTTPClient {
	return base.WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConnsPerHost = t.MaxIdleConns
		t.DisableCompression = true
		dial := t.DialContext
		t.DialContext = func(request context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(request, network, address)
			if err == nil {
				context.AfterFunc(ctx, func() { _ = conn.Close() }) // It may be closed already.
			}
			return conn, err
		}
	}).Freeze()
}

// suitOtherStores leaves out what only Amazon's is sure to take.
func suitOtherStores(o *sdk.Options) {
	o.UsePathStyle = true
	o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
	o.APIOptions = append(o.APIOptions, func(stack *middleware.Stack) error {
		// This step signs the header Accept-Encoding, which Google's front end then changes. Not every operation has it.
		_, _ = stack.Finalize.Remove("DisableAcceptEncodingGzip")
		return nil
	})
}
