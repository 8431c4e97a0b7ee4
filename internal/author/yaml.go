package author

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	api "assay.dev/assay/api/v1alpha1"
)

const (
	commentWidth = 100
	maxNote      = 600
	// flowWidth is the most text that is put on one line between braces or brackets.
	flowWidth = 70
)

// object is one manifest.
type object struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   metadata `json:"metadata"`
	Spec       any      `json:"spec"`

	notes []string
	// isData is true when its text came from pages, documents or a model.
	isData bool
	// optional is the draft of a test that may be left out.
	optional *Draft
}

type metadata struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
}

// render writes the fields in the order of their Go types.
func (o object) render() ([]byte, error) {
	o.APIVersion = api.GroupVersion.String()
	encoded, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	root, err := o.readNode(decoder)
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(root.Content); i += 2 {
		arrange(root.Content[i+1], root.Content[i].Value != "spec")
	}
	var text bytes.Buffer
	for _, note := range o.notes {
		text.WriteString(comment(o.text(note)))
	}
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		return nil, err
	}
	err = encoder.Close()
	return text.Bytes(), err
}

func (o object) text(text string) string {
	if o.isData {
		return asData(text)
	}
	return text
}

func (o object) readNode(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch value := token.(type) {
	case json.Delim:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		if value == '{' {
			node.Kind = yaml.MappingNode
		}
		for decoder.More() {
			child, err := o.readNode(decoder)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		_, err = decoder.Token()
		return node, err
	case string:
		return stringNode(o.text(value)), nil
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}, nil
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}, nil
	}
}

var (
	startsPlainly = regexp.MustCompile(`^[\pL/$]`)
	// kubectl reads YAML 1.1, in which these are booleans too.
	oldBoolean  = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off)$`)
	otherBreaks = regexp.MustCompile(`[\t\r\x{85}\x{2028}\x{2029}]`)
)

func stringNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if !startsPlainly.MatchString(text) || oldBoolean.MatchString(text) || otherBreaks.MatchString(text) || strings.Contains(text, "{{") && !strings.Contains(text, "\n") {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// arrange puts short collections of scalars on one line.
func arrange(node *yaml.Node, mayFlow bool) {
	width := 0
	for _, child := range node.Content {
		// A step of one word keeps its dash and needs no braces.
		arrange(child, node.Kind == yaml.MappingNode || len(child.Content) != 2)
		mayFlow = mayFlow && child.Kind == yaml.ScalarNode && !strings.Contains(child.Value, "\n")
		// A list of sentences reads better with one on each line.
		mayFlow = mayFlow && (node.Kind == yaml.MappingNode || !strings.Contains(child.Value, " "))
		width += len(child.Value) + len(", ")
	}
	if mayFlow && node.Kind != yaml.ScalarNode && width <= flowWidth {
		node.Style = yaml.FlowStyle
	}
}

// comment wraps a note. No line break in it can end the comment.
func comment(note string) string {
	text, line := "", "#"
	for word := range strings.FieldsSeq(Line(note, maxNote)) {
		if line != "#" && len(line)+len(word) >= commentWidth {
			text, line = text+line+"\n", "#"
		}
		line += " " + word
	}
	return text + line + "\n"
}
