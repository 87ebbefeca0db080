package flinkx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// s3Clients holds a client that is set up as the AWS command line is, and the region of each bucket.
type s3Clients struct {
	once    sync.Once
	client  *s3.Client
	err     error
	regions sync.Map
}

func (c *s3Clients) get(ctx context.Context) (*s3.Client, error) {
	c.once.Do(func() {
		var settings aws.Config
		if settings, c.err = config.LoadDefaultConfig(ctx, config.WithLogger(logging.Nop{})); c.err != nil {
			return
		}
		settings.Region = cmp.Or(settings.Region, "us-east-1")
		// MinIO and its kind seldom have a host name for each bucket.
		c.client = s3.NewFromConfig(settings, func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil })
	})
	return c.client, c.err
}

type s3Bucket struct {
	clients *s3Clients
	name    string
}

// call makes a request, and makes it again if S3 says that the bucket is in another region.
func (b s3Bucket) call(ctx context.Context, request func(*s3.Client, func(*s3.Options)) error) error {
	client, err := b.clients.get(ctx)
	if err != nil {
		return err
	}
	inRegion := func(o *s3.Options) {
		if region, known := b.clients.regions.Load(b.name); known {
			o.Region = region.(string)
		}
	}
	err = request(client, inRegion)
	if _, region := refusal(err); region != "" && region != client.Options().Region {
		b.clients.regions.Store(b.name, region)
		err = request(client, inRegion)
	}
	switch status, _ := refusal(err); status {
	case http.StatusNotFound:
		return fs.ErrNotExist
	case http.StatusForbidden:
		return fmt.Errorf("%w; it needs s3:GetObject and s3:ListBucket", fs.ErrPermission)
	}
	return err
}

// refusal returns the HTTP status behind an error, and the bucket's region if S3 gave it.
func refusal(err error) (status int, region string) {
	if failure, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failure.Response != nil && failure.Response.Response != nil {
		return failure.HTTPStatusCode(), failure.Response.Header.Get("X-Amz-Bucket-Region")
	}
	return 0, ""
}

func (b s3Bucket) findFile(ctx context.Context, path string) (written time.Time, err error) {
	if path == "/" {
		return written, fs.ErrNotExist
	}
	err = b.call(ctx, func(client *s3.Client, option func(*s3.Options)) error {
		head, err := client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: new(path[1:])}, option)
		if err != nil {
			return err
		}
		// Flink's s3p marks a directory with an empty object of the same name.
		if aws.ToInt64(head.ContentLength) == 0 && !strings.HasSuffix(path, "/"+metadataFile) {
			return fs.ErrNotExist
		}
		written = aws.ToTime(head.LastModified)
		return nil
	})
	return written, err
}

func (b s3Bucket) open(ctx context.Context, path string, start, length int64) (body io.ReadCloser, size int64, err error) {
	input := &s3.GetObjectInput{Bucket: &b.name, Key: new(path[1:])}
	if length != whole {
		input.Range = new(fmt.Sprintf("bytes=%d-%d", start, start+length-1))
	}
	err = b.call(ctx, func(client *s3.Client, option func(*s3.Options)) error {
		object, err := client.GetObject(ctx, input, option)
		if err == nil {
			body, size = object.Body, aws.ToInt64(object.ContentLength)
		}
		return err
	})
	return body, size, err
}

func (b s3Bucket) list(ctx context.Context, dir string) (names []string, err error) {
	input := &s3.ListObjectsV2Input{Bucket: &b.name, Delimiter: new("/"), Prefix: new(strings.TrimPrefix(dir[1:]+"/", "/"))}
	err = b.call(ctx, func(client *s3.Client, option func(*s3.Options)) error {
		for pages := s3.NewListObjectsV2Paginator(client, input); pages.HasMorePages(); {
			page, err := pages.NextPage(ctx, option)
			if err != nil {
				return err
			}
			for _, entry := range page.CommonPrefixes {
				names = append(names, path.Base(aws.ToString(entry.Prefix)))
			}
		}
		return nil
	})
	return names, err
}
