package flinkx

// committables calls found with each committable in the state of a sink's
// committer, whichever connector it belongs to.
//
// The state nests checkpoints, their subtasks and those subtasks' requests.
// Every level has had several layouts, and patch releases mix them.
func committables(collector payload, found func(payload)) error {
	const version, magic = 2, 0xB91F252C
	c := collector.cursor()
	if collector.version != version || uint32(c.i32()) != magic {
		c.failf("its committer's state has the unknown version %d", collector.version)
	}
	request := func(version int32, c *cursor) {
		c.layout("request", version, 0)
		found(c.payload())
		c.take(2 * 4) // retries, and a status that says nothing of what came later
	}
	subtask := func(version int32, c *cursor) {
		c.layout("subtask", version, 2)
		if version >= 1 {
			c.i32() // its index
		}
		c.payloads(request)
		c.take(2 * 4) // counts of requests
		if version < 2 {
			c.i32()
		}
	}
	c.payloads(func(version int32, c *cursor) {
		c.layout("checkpoint", version, 1)
		c.i64() // its id
		if version >= 1 {
			c.i32() // the number of subtasks
		}
		c.payloads(subtask)
	})
	if !c.done() {
		c.failf("its committer's state is longer than its layout")
	}
	return c.err
}

func (c *cursor) layout(entry string, version, latest int32) {
	if version < 0 || version > latest {
		c.failf("its committer's state has a %s of the unknown version %d", entry, version)
	}
}
