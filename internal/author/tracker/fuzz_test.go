package tracker

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"assay.dev/assay/internal/author/story"
)

func FuzzRichText(f *testing.F) {
	for _, seed := range []string{
		"h2. A\n* *B* -C- [D|E]\n|F|G|\n{panel:title=H}{{I}}{panel}",
		`{"content":[{"type":"tableRow","content":[{"type":"tableCell","content":[{"type":"date","attrs":{"timestamp":"1"}}]}]}]}`,
		`{"type":"heading_2","heading_2":{"rich_text":[{"plain_text":"A\nB"}]}}`,
		`{"type":"FRAME","name":"A","children":[{"characters":"Pay","annotations":[{"label":"B\nC"}]}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var node figmaNode
		_ = json.Unmarshal([]byte(text), &node)
		for _, blocks := range [][]story.Block{wikiBlocks(text), jiraText([]byte(text)), notionObject{gjson.Parse(text)}.lines(), node.story(nil).Criteria} {
			for _, block := range blocks {
				if block.Text == "" || block.Text != strings.Join(strings.Fields(block.Text), " ") {
					t.Fatalf("%q is not one tidy line", block.Text)
				}
			}
		}
	})
}
