package pdf

import (
	"strings"
	"testing"

	api "assay.dev/assay/api/v1alpha1"
)

func FuzzStories(f *testing.F) {
	f.Add("1.1 Returns\n• It must\nwork.\f1.2 Returns\na) A\n#Large")
	f.Fuzz(func(t *testing.T, text string) {
		var pages []Page
		for sheet := range strings.SplitSeq(text, "\f") {
			var page Page
			for line := range strings.Lines(sheet) {
				if tidy := strings.Join(strings.Fields(line), " "); tidy != "" {
					page = append(page, Line{Text: tidy, Height: float32(10 + 4*strings.Count(line, "#")), Place: float32(len(page)) / 8})
				}
			}
			pages = append(pages, page)
		}
		seen := map[api.Source]bool{}
		for _, story := range Stories("a.pdf", pages) {
			if seen[story.Source] || len(story.Drafts()) == 0 {
				t.Fatalf("%v would get no test of its own", story)
			}
			seen[story.Source] = true
		}
	})
}
