package kb

import "io"

const (
	bufferSize = 1 << 20
	// reach bounds an entry on either side of a hit, so a line of any length fits in the buffer.
	reach = 64 << 10
	// overlap is longer than any signature. An entry that is cut at its reach
	// shares this much with the next, so that the cut hides nothing.
	overlap = 256
)

// scan calls visit with each entry that holds one of the finder's literals, and
// with the number of its first line. It returns the number of lines that it read.
func scan(r io.Reader, f *finder, visit func(entry []byte, line int)) (lines int, err error) {
	buffer := make([]byte, bufferSize)
	var (
		size     int // of the text in the buffer
		visited  int // where the last entry ended
		searched int // no hit begins between visited and here
		counted  int // the newlines before here are in lines
	)
	for {
		for n := 0; size < len(buffer) && err == nil; size += n {
			n, err = r.Read(buffer[size:])
		}
		size = untypeset(buffer[:size])
		text, limit := buffer[:size], size
		if err == nil {
			limit -= reach // the rest waits until its entries are whole
		}

		for at := f.next(text, searched); at < limit; at = f.next(text, searched) {
			floor := max(visited, at-reach)
			start, end := entryAround(text[floor:min(size, at+reach)], at-floor)
			start, end = floor+start, floor+end
			lines, counted = lines+countLines(text[counted:start]), start
			visit(text[start:end], lines+1)
			if end == at+reach {
				end -= overlap
			}
			visited, searched = end, end
		}

		if err != nil {
			lines += countLines(text[counted:])
			if size > 0 && text[size-1] != '\n' {
				lines++
			}
			if err == io.EOF {
				err = nil
			}
			return lines, err
		}
		drop := limit - reach
		lines += countLines(text[min(counted, drop):drop])
		size = copy(buffer, text[drop:])
		visited, searched, counted = max(visited-drop, 0), max(searched, limit)-drop, max(counted-drop, 0)
	}
}

// next returns the position of a first hit at or after from, or else the text's length.
func (f *finder) next(text []byte, from int) int {
	for at := range f.all(text[from:]) {
		return from + at
	}
	return len(text)
}
