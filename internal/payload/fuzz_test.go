package payload_test

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"assay.dev/assay/internal/payload"
)

// FuzzTemplate holds that a value stays one value, in an address and in a body.
func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"..", "a/../b?c=d&e#f", "{{secrets.KEY}}", `"}%2F\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		address, err := filling(value).URL(base, "/items/{{input}}/x?q={{ input }}")
		if err != nil {
			t.Fatal(err)
		}
		sent, _ := url.Parse(address.String())
		segments := strings.Split(sent.EscapedPath(), "/")
		if segment, _ := url.PathUnescape(segments[len(segments)-2]); len(segments) != 5 || segment != value || sent.Query().Get("q") != value || len(sent.Query()) != 1 {
			t.Fatalf("%q became %s", value, sent)
		}
		filled, _ := filling(value).JSON([]any{"<{{input}}>"})
		if body, err := payload.Decode(payload.Encode(filled)); err != nil || utf8.ValidString(value) && body.([]any)[0] != "<"+value+">" {
			t.Fatalf("%q became %v (%v)", value, body, err)
		}
	})
}

// FuzzPath holds that a path which is called singular picks one value at most.
func FuzzPath(f *testing.F) {
	f.Add(`$.a[0]['b']`, `{"a":[{"b":1e400}]}`)
	f.Add(`$..[?@.n > 1 && match(@.s, 'a.*')][-1:0:-1]`, `[{"n":12345678901234567891,"s":"ab"},null]`)
	f.Fuzz(func(t *testing.T, text, data string) {
		path, err := payload.ParsePath(text)
		document, _ := payload.Decode([]byte(data))
		if err != nil {
			return
		}
		if picked := path.Select(document); path.Singular() && len(picked) > 1 {
			t.Fatalf("%s picks %v", text, picked)
		}
	})
}
