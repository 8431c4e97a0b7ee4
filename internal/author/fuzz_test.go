package author

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	api "assay.dev/assay/api/v1alpha1"
)

func FuzzRender(f *testing.F) {
	for _, seed := range []string{"a: b # c", "{{secrets.A}}", " x\n---\n\ty ", "yes", "é\u2028"} {
		f.Add(seed)
	}
	name := regexp.MustCompile("^[a-z0-9]([-a-z0-9]{0,49}[a-z0-9])?$")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?")
		written, err := object{Spec: api.TestCaseSpec{Description: text, Assertions: []string{text}}, notes: []string{text}, isData: true}.render()
		var read api.TestCase
		if err == nil {
			err = yaml.UnmarshalStrict(written, &read)
		}
		if want := asData(text); err != nil || read.Spec.Description != want || read.Spec.Assertions[0] != want || bytes.Contains(written, []byte("{{")) {
			t.Fatalf("%q is written as %q: %v", text, written, err)
		}
		if !name.MatchString(Slug(text)) {
			t.Fatalf("%q is named %q", text, Slug(text))
		}
	})
}
