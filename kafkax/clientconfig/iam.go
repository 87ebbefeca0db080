package clientconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	"github.com/twmb/franz-go/pkg/sasl"
	mskiam "github.com/twmb/franz-go/pkg/sasl/aws"
)

// iam signs in to Amazon MSK. The mechanism takes the region from the broker's name.
func iam(entry login) sasl.Mechanism {
	var provider aws.CredentialsProvider
	return mskiam.ManagedStreamingIAM(inTurn(func(ctx context.Context) (_ mskiam.Auth, err error) {
		if provider == nil {
			if provider, err = awsProvider(ctx, entry.options); err != nil {
				return mskiam.Auth{}, fmt.Errorf("no AWS credentials: %w", err)
			}
		}
		keys, err := provider.Retrieve(ctx)
		if err != nil {
			return mskiam.Auth{}, fmt.Errorf("no AWS credentials: %w", awsProblem(err))
		}
		return mskiam.Auth{AccessKey: keys.AccessKeyID, SecretKey: keys.SecretAccessKey, SessionToken: keys.SessionToken, UserAgent: "fkinspect"}, nil
	}))
}

// awsProvider returns the profile's credentials, or the SDK's default ones, or a role that those assume.
func awsProvider(ctx context.Context, options map[string]string) (aws.CredentialsProvider, error) {
	choices := []func(*config.LoadOptions) error{
		config.WithSharedConfigProfile(options["awsProfileName"]),
		config.WithRegion(options["awsStsRegion"]),
		config.WithDefaultRegion("aws-global"),
		config.WithLogger(logging.Nop{}),
	}
	role := options["awsRoleArn"]
	if id, secret := options["awsRoleAccessKeyId"], options["awsRoleSecretAccessKey"]; role != "" && id != "" && secret != "" {
		choices = append(choices, config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(id, secret, options["awsRoleSessionToken"])))
	}
	loaded, err := config.LoadDefaultConfig(ctx, choices...)
	if err != nil || role == "" {
		return loaded.Credentials, err
	}
	return aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(loaded), role, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = cmp.Or(options["awsRoleSessionName"], "aws-msk-iam-auth") // as in Java, since a policy may require it
		if id := options["awsRoleExternalId"]; id != "" {
			o.ExternalID = &id
		}
	})), nil
}

// awsProblem words a failure without what AWS or a credential_process said, which may repeat a secret.
func awsProblem(err error) error {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return errors.New("AWS answered " + refusal.ErrorCode())
	}
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
		return errors.New("the profile's credential_process failed")
	}
	return err
}
