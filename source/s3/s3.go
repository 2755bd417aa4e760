// Package s3 lets package source read paths of the form s3://bucket/key. Import it for that effect:
//
//	import _ "github.com/assay-eval/assay/source/s3"
//
// The AWS SDK finds the credentials, the region and any endpoint, as the AWS command line does.
package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/assay-eval/assay/internal/storage"
)

func init() { storage.Connect = connect }

// A store implements storage.Store.
type store struct{ client *sdk.Client }

func (s store) Head(ctx context.Context, bucket, key string) (storage.Entry, error) {
	out, err := s.client.HeadObject(ctx, &sdk.HeadObjectInput{Bucket: &bucket, Key: &key})
	if statusOf(err) == http.StatusNotFound {
		return storage.Entry{}, fs.ErrNotExist
	}
	if err != nil {
		return storage.Entry{}, explain(err, "s3:GetObject")
	}
	return storage.Entry{Key: key, Size: aws.ToInt64(out.ContentLength), Version: aws.ToString(out.ETag)}, nil
}

func (s store) List(ctx context.Context, bucket, prefix string, justFirst bool) (objects []storage.Entry, _ error) {
	in := &sdk.ListObjectsV2Input{Bucket: &bucket, Prefix: &prefix}
	if justFirst {
		in.MaxKeys = aws.Int32(1)
	}
	pages := sdk.NewListObjectsV2Paginator(s.client, in)
	for pages.HasMorePages() && (!justFirst || objects == nil) {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, explain(err, "s3:ListBucket")
		}
		for _, o := range page.Contents {
			objects = append(objects, storage.Entry{Key: aws.ToString(o.Key), Size: aws.ToInt64(o.Size), Version: aws.ToString(o.ETag)})
		}
	}
	return objects, nil
}

func (s store) Get(ctx context.Context, bucket string, object storage.Entry, from, to int64) (io.ReadCloser, error) {
	in := &sdk.GetObjectInput{Bucket: &bucket, Key: &object.Key, Range: new(fmt.Sprintf("bytes=%d-%d", from, to-1)), IfMatch: optional(object.Version)}
	out, err := s.client.GetObject(ctx, in)
	switch statusOf(err) {
	case http.StatusPreconditionFailed, http.StatusNotFound, http.StatusRequestedRangeNotSatisfiable:
		return nil, storage.ErrChanged
	}
	if err != nil {
		return nil, explain(err, "s3:GetObject")
	}
	if err := checkAnswer(out, object, from, to); err != nil {
		_ = out.Body.Close() // It is not read.
		return nil, err
	}
	return out.Body, nil
}

// checkAnswer does not trust a server to have heeded the condition or the range.
func checkAnswer(out *sdk.GetObjectOutput, object storage.Entry, from, to int64) error {
	whole := to-from == object.Size && aws.ToInt64(out.ContentLength) == object.Size
	switch {
	case !sameVersion(aws.ToString(out.ETag), object.Version):
		return storage.ErrChanged
	case !whole && aws.ToString(out.ContentRange) != fmt.Sprintf("bytes %d-%d/%d", from, to-1, object.Size):
		return errors.New("the server gave other bytes than were asked for; store the object without a Content-Encoding, or copy it here")
	}
	return nil
}

// sameVersion allows for servers that quote an ETag in a header and not in a listing.
func sameVersion(a, b string) bool { return strings.Trim(a, `"`) == strings.Trim(b, `"`) }

func (s store) Put(ctx context.Context, bucket, key string, body io.Reader, replaces string) (string, error) {
	if err := s.checkStill(ctx, bucket, key, replaces); err != nil {
		return "", err
	}
	uploader := transfermanager.New(s.client, func(o *transfermanager.Options) {
		o.RequestChecksumCalculation = s.client.Options().RequestChecksumCalculation
		o.Concurrency = 3 // Each holds 8 MiB outside the cap.
		o.FailTimeout = stallTimeout
	})
	// With its type, a browser shows a page and does not just save it.
	kind := cmp.Or(mime.TypeByExtension(path.Ext(key)), "application/octet-stream")
	in := &transfermanager.UploadObjectInput{Bucket: &bucket, Key: &key, Body: body, ContentType: &kind, IfMatch: optional(replaces)}
	out, err := uploader.UploadObject(ctx, in)
	status := statusOf(err)
	if replaces != "" && (status == http.StatusPreconditionFailed || status == http.StatusConflict || status == http.StatusNotFound) {
		return "", storage.ErrChanged
	}
	if err != nil && errors.Is(s.checkStill(ctx, bucket, key, replaces), storage.ErrChanged) {
		return "", storage.ErrChanged // A server may hang up on a body that it refuses, before its answer is read.
	}
	if err != nil {
		return "", explain(err, "s3:PutObject")
	}
	return aws.ToString(out.ETag), nil
}

// checkStill spares an upload that would be refused, and narrows the race on a server that ignores conditions.
func (s store) checkStill(ctx context.Context, bucket, key, version string) error {
	if version == "" {
		return nil
	}
	now, err := s.Head(ctx, bucket, key)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !sameVersion(now.Version, version) {
		return storage.ErrChanged
	}
	return err
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
