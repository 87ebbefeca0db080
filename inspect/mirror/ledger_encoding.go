package mirror

import "example.com/fkinspect/inspect"

// ParseSync reads a record of an offset syncs topic. The partition is the source's.
func ParseSync(key, value []byte) (inspect.Partition, Sync, bool) {
	k, v := fields{rest: key}, fields{rest: value}
	p, sync := k.partition(), Sync{Source: v.number(8), Target: v.number(8)}
	return p, sync, !k.short && !v.short && len(v.rest) == 0 && sync.Source >= 0 && sync.Target >= 0
}

// ParseHeartbeat reads the key of a heartbeat. target is the alias of the cluster that it was written to.
func ParseHeartbeat(key []byte) (source, target string, ok bool) {
	k := fields{rest: key}
	source, target = k.text(), k.text()
	return source, target, !k.short && len(k.rest) == 0
}

// fields reads Kafka's big-endian encoding.
type fields struct {
	rest  []byte
	short bool
}

func (f *fields) take(n int64) []byte {
	if n > int64(len(f.rest)) {
		f.short = true
		return nil
	}
	taken := f.rest[:n]
	f.rest = f.rest[n:]
	return taken
}

func (f *fields) number(size int64) (n int64) {
	for _, b := range f.take(size) {
		n = n<<8 | int64(b)
	}
	return n
}

func (f *fields) text() string { return string(f.take(f.number(2))) }

func (f *fields) partition() inspect.Partition {
	return inspect.Partition{Topic: f.text(), Number: int32(f.number(4))}
}
