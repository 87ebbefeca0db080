package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/pflag"

	"example.com/fkinspect/cmd/internal/flagfile"
	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
	"example.com/fkinspect/kafkax"
)

func (c *checkRun) setMirror(section *flagfile.Section) error {
	if c.standby != nil {
		return section.Fault(errors.New("a file describes one mirror; check another with a file of its own"))
	}
	c.standby = &standbyFlags{}
	flags := &pflag.FlagSet{}
	c.standby.register(flags)
	if _, err := section.Apply(mirrorKeys, flags); err != nil {
		return err
	}
	if c.standby.settle(flags) != nil {
		return section.Fault(errors.New("name the standby with the key target or target-command-config"))
	}
	return nil
}

// examineMirror returns nil if the file has no mirror. A standby that is down is
// a gap, since the primary's faults matter all the more then.
func (c *checkRun) examineMirror(ctx context.Context, primary *kafkax.Cluster, stderr io.Writer) (*render.Document, error) {
	if c.standby == nil {
		return nil, nil
	}
	unread := func(err error) (*render.Document, error) {
		gaps := []inspect.Gap{kafkax.ClusterGap("mirror", err)}
		return &render.Document{Report: inspect.Report{Gaps: gaps}, Failover: mirror.Unread()}, nil
	}
	standby, err := c.standby.connect(ctx, c.timeout, c.logger(stderr))
	if isOutage(err) {
		c.standby.target.reload()
		return unread(err)
	} else if err != nil {
		return nil, settingsError{err}
	}
	defer standby.Close()

	query := c.standby.query
	query.Observe = c.observe
	snapshot, gaps, err := standby.Mirror(ctx, primary, query, func() {})
	if err != nil {
		return unread(err)
	}
	return c.standby.judge(snapshot, gaps, c.policy()), nil
}
