package kafkax

import (
	"errors"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
)

func (m *comparison) listGaps() []inspect.Gap {
	if m.primaryErr != nil {
		return append([]inspect.Gap{ClusterGap("primary", m.primaryErr)}, m.standby.listGaps()...)
	}
	if m.primary == nil {
		return m.standby.listGaps()
	}
	for _, c := range m.Copies() {
		switch {
		case !c.Unexplained():
		case c.Searched:
			m.primary.gaps.add(inspect.Unsupported, "partition", c.String(),
				"cannot tell the lag: the standby's last record is not in this log. The replicator changes records, or something else writes to the standby")
		default:
			m.primary.gaps.add(inspect.Limit, "partition", c.String(), "cannot tell the lag: the standby's last record was not found within the byte budget")
		}
	}
	return append(m.primary.listGaps(), m.standby.listGaps()...)
}

// ClusterGap words the error that keeps a cluster from being compared at all.
func ClusterGap(scope string, err error) inspect.Gap {
	gap := inspect.GapOf(inspect.Unreachable, scope, err)
	if failure, ok := errors.AsType[*ConnectError](err); ok && failure.Step == StepSASL || errors.Is(err, errLockedOut) {
		gap.Reason = inspect.Denied
	} else if _, unknown := errors.AsType[*inspect.UnknownNameError](err); unknown || isAny(err, errSameCluster, mirror.ErrAmbiguous) {
		gap.Reason = inspect.Unsupported
	}
	return gap
}
