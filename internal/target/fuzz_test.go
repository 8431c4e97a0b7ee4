package target

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	api "assay.dev/assay/api/v1alpha1"
	"assay.dev/assay/internal/result"
)

// FuzzAnswer holds that a response gives a reply that is not blank, or fails, however it is cut up on the way.
func FuzzAnswer(f *testing.F) {
	f.Add(": hi\r\ndata: {\"t\":\"a\",\"c\":[\"x\"]}\r\n\r\nevent: ping\n\ndata: [DONE]\n\n", uint8(1), true)
	f.Add("data: a\ndata: b\n\nevent: error\ndata: no", uint8(1), false)
	f.Add("{\"t\":\"a\"}\n\n{\"t\":1,\"error\":false}", uint8(2), true)
	f.Add(" <html>", uint8(0), false)
	f.Fuzz(func(t *testing.T, body string, stream uint8, picked bool) {
		spec := &api.HTTPAssistant{Stream: []string{"", "sse", "ndjson"}[stream%3], Contexts: "$.c"}
		if picked {
			spec.Reply = "$.t"
		}
		format, _ := formatOf(spec)
		read := func(body io.Reader) (string, error) {
			got := &answer{format: format, redact: strings.Clone}
			err := got.read(&http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)})
			return got.text.String(), err
		}
		text, err := read(strings.NewReader(body))
		if err == nil && (strings.TrimSpace(text) == "" || !utf8.ValidString(text)) || err != nil && result.Of(err).Phase != api.PhaseFailed {
			t.Fatalf("read %q, with %v", text, err)
		}
		if slowly, slowErr := read(iotest.OneByteReader(strings.NewReader(body))); slowly != text || (err == nil) != (slowErr == nil) {
			t.Fatalf("read %q (%v) at once, and %q (%v) byte by byte", text, err, slowly, slowErr)
		}
	})
}
