package story

import (
	"slices"
	"strings"
	"testing"
)

func FuzzMarkdown(f *testing.F) {
	for _, seed := range []string{"# AC\n- A<br>B\n\n**Actual**: C", "Given A\rWhen B\rThen C\rAnd D", "| A |\n|-|\n| It must &amp; |", "> - [ ] ~~A~~ `B`"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		story := Story{Blocks: Markdown(source)}
		var asserted []string
		for _, draft := range story.Drafts() {
			if asserted = append(asserted, draft.Spec.Assertions...); !draft.Spec.Suspend {
				t.Fatal("a draft is active")
			}
		}
		if !slices.Equal(asserted, story.Brief().Criteria) {
			t.Fatalf("%q are not the criteria %q", asserted, story.Brief().Criteria)
		}
		for _, criterion := range asserted {
			holdsIt := func(block Block) bool { return strings.Contains(block.Text, criterion) }
			if strings.TrimSpace(criterion) == "" || strings.ContainsAny(criterion, "\r\n") || !slices.ContainsFunc(story.Blocks, holdsIt) {
				t.Fatalf("%q is no line of the text", criterion)
			}
		}
	})
}
