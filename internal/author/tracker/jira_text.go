package tracker

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay.dev/assay/internal/author/story"
)

// jiraText reads a field in wiki markup or in the Atlassian Document Format. Any other is empty.
func jiraText(field json.RawMessage) []story.Block {
	var markup string
	if json.Unmarshal(field, &markup) == nil {
		return wikiBlocks(story.UnixLines(markup))
	}
	var document adfNode
	_ = json.Unmarshal(field, &document) // A value of another type is passed over, and the rest is read.
	return document.blocks(story.Paragraph)
}

type adfNode struct {
	Type, Text string
	Content    []adfNode
	Marks      []struct{ Type string }
	Attrs      struct {
		Level            int
		Text, URL, Title string
		// Timestamp is a date's, in milliseconds.
		Timestamp string
	}
}

// blocks gives the paragraphs in a node the kind of what they stand in.
func (n adfNode) blocks(kind story.Kind) (blocks []story.Block) {
	switch n.Type {
	case "heading":
		return story.Lines(story.Heading, n.Attrs.Level, n.words())
	case "paragraph", "codeBlock":
		if kind == story.Paragraph {
			return story.Lines(kind, 0, n.words())
		}
		return story.ListItem(kind, n.words())
	case "taskItem", "decisionItem":
		return story.ListItem(story.Task, n.words())
	case "tableRow":
		var cells []string
		for _, cell := range n.Content {
			if cell.Type == "tableCell" {
				cells = append(cells, cell.words())
			}
		}
		return story.ListItem(story.Item, strings.Join(cells, " | "))
	case "listItem":
		kind = story.Item
	case "expand", "nestedExpand":
		blocks = story.Lines(story.Paragraph, 0, n.Attrs.Title)
	}
	for _, child := range n.Content {
		blocks = append(blocks, child.blocks(kind)...)
	}
	return blocks
}

func (n adfNode) words() string {
	switch {
	case slices.Contains(n.Marks, struct{ Type string }{"strike"}):
		return ""
	case n.Type == "hardBreak":
		return "\n"
	case n.Type == "date":
		if millis, err := strconv.ParseInt(n.Attrs.Timestamp, 10, 64); err == nil {
			return time.UnixMilli(millis).UTC().Format(time.DateOnly)
		}
	}
	var words strings.Builder
	words.WriteString(cmp.Or(n.Text, n.Attrs.Text, n.Attrs.URL))
	for i, child := range n.Content {
		if i > 0 && child.Content != nil {
			words.WriteString("\n")
		}
		words.WriteString(child.words())
	}
	return words.String()
}

var (
	wikiHeading  = regexp.MustCompile(`^h([1-6])\.\s*`)
	wikiItem     = regexp.MustCompile(`^[*#-]+\s+`)
	wikiEmphasis = regexp.MustCompile(`(?m)(^|[\s(])[*_+]([^\s*_+](?:[^\n]*?\S)??)[*_+]([\s.,:;)]|$)`)
	// wikiMarkup is what to replace, in this order, and with what.
	wikiMarkup = []struct {
		pattern *regexp.Regexp
		with    string
	}{
		{regexp.MustCompile(`\{panel:title=([^|}]*)[^}]*\}`), "\nh6. $1\n"},
		{regexp.MustCompile(`\{(code|noformat|quote|panel|color)(:[^}]*)?\}|(?m)^\|\|.*|^----|![^!\s][^!\n]*\.\w+(\|[^!\n]*)?!`), ""},
		{regexp.MustCompile(`\{\{(.+?)\}\}`), "$1"},
		{regexp.MustCompile(`\[([^|\]\n]+)\|[^\]\n]+\]`), "$1"},
		{regexp.MustCompile(`(?m)(^|\s)-[^\s-]([^\n]*?[^\s-])?-(\s|$)`), "$1$3"},
		// A match takes the space after it, so its neighbour needs a second pass.
		{wikiEmphasis, "$1$2$3"},
		{wikiEmphasis, "$1$2$3"},
	}
)

func wikiBlocks(markup string) (blocks []story.Block) {
	for _, markings := range wikiMarkup {
		markup = markings.pattern.ReplaceAllString(markup, markings.with)
	}
	for line := range strings.Lines(markup) {
		line = strings.TrimSpace(line)
		switch heading, item := wikiHeading.FindStringSubmatch(line), wikiItem.FindString(line); {
		case heading != nil:
			blocks = append(blocks, story.Lines(story.Heading, int(heading[1][0]-'0'), line[len(heading[0]):])...)
		case item != "":
			blocks = append(blocks, story.ListItem(story.Item, line[len(item):])...)
		case strings.HasPrefix(line, "|"):
			blocks = append(blocks, story.ListItem(story.Item, strings.ReplaceAll(strings.Trim(line, "|"), "|", " | "))...)
		default:
			blocks = append(blocks, story.Lines(story.Paragraph, 0, line)...)
		}
	}
	return blocks
}
