package target

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tmaxmax/go-sse"

	api "assay.dev/assay/api/v1alpha1"
	"assay.dev/assay/internal/payload"
	"assay.dev/assay/internal/result"
)

const (
	// maxDocument bounds a response, or one piece of a stream.
	maxDocument = 4 << 20
	// maxStream is larger, since a stream may wrap each word in a few hundred bytes.
	maxStream  = 32 << 20
	maxExcerpt = 200
	maxShapes  = 3
)

var streamTypes = map[string]string{"sse": "text/event-stream", "ndjson": "application/x-ndjson"}

var webPage = regexp.MustCompile(`(?i)^\s*<(!doctype html|html)`)

// format says where things are in a response. A nil reply means all of it.
type format struct {
	stream          string
	reply, contexts *payload.Path
	read            map[string]*payload.Path
}

// CheckPaths returns an InvalidSpec verdict if one of the target's JSONPaths is wrong.
func CheckPaths(spec *api.HTTPAssistant) error {
	_, err := formatOf(spec)
	return err
}

func formatOf(spec *api.HTTPAssistant) (f format, failed error) {
	parse := func(field string, text api.JSONPath) *payload.Path {
		if text == "" {
			return nil
		}
		path, err := payload.ParsePath(string(text))
		if err != nil && failed == nil {
			failed = result.Error(result.ReasonInvalidSpec, "Correct the target's %s: %v.", field, err)
		}
		return path
	}
	f = format{stream: spec.Stream, reply: parse("reply", spec.Reply), contexts: parse("contexts", spec.Contexts), read: map[string]*payload.Path{}}
	for _, name := range slices.Sorted(maps.Keys(spec.Read)) {
		f.read[name] = parse("read."+name, spec.Read[name])
	}
	return f, failed
}

// answer gathers one response.
type answer struct {
	format format
	redact func(string) string

	text        strings.Builder
	matched     bool
	contexts    []string
	contextSize int
	vars        map[string]any
	latency     time.Duration
	// shapes outline the first few different documents, to show what a path should have been.
	shapes []string
}

func invalid(format string, args ...any) error {
	return result.Fail(result.ReasonTargetReplyInvalid, format, args...)
}

func (a *answer) read(response *http.Response) error {
	if response.StatusCode/100 != 2 {
		return a.refusal(response)
	}
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	for stream, streamType := range streamTypes {
		if a.format.stream == "" && mediaType == streamType {
			a.format.stream = stream
		}
	}
	var err error
	switch a.format.stream {
	case "sse":
		err = a.readEvents(http.MaxBytesReader(nil, response.Body, maxStream))
	case "ndjson":
		err = a.readLines(http.MaxBytesReader(nil, response.Body, maxStream))
	default:
		err = a.readWhole(http.MaxBytesReader(nil, response.Body, maxDocument))
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over || errors.Is(err, bufio.ErrTooLong) {
		return invalid("The target's response is over %d MB, or its stream over %d MB: have it send less.", maxDocument>>20, maxStream>>20)
	}
	if err != nil {
		return err
	}
	return a.complete(mediaType)
}

func (a *answer) refusal(response *http.Response) error {
	remedy := "see its logs"
	switch response.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden:
		remedy = "check the credentials in config.headers"
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		remedy = "check the target's url and method"
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		remedy = "check the target's body"
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, MaxReply)) // the status says enough without it
	a.text.Write(body)
	return result.Fail(result.ReasonTargetRefused, "The target answered %d with %q: %s.", response.StatusCode, a.excerpt(body), remedy)
}

func (a *answer) excerpt(data []byte) string {
	return payload.Excerpt(a.redact(strings.TrimSpace(string(data))), maxExcerpt)
}

func (a *answer) complete(mediaType string) error {
	switch {
	case strings.TrimSpace(a.text.String()) != "":
		return nil
	case !a.matched && len(a.shapes) > 0:
		return a.matchesNothing("reply", a.format.reply)
	case !a.matched && a.format.stream != "":
		return invalid("The target's response, of type %q, holds no %s piece of an answer: correct or remove the target's stream.", mediaType, a.format.stream)
	default:
		return invalid("The target's reply is empty: see its logs.")
	}
}

func (a *answer) matchesNothing(field string, path *payload.Path) error {
	return invalid("The target's %s, %s, matches nothing in what came back, which has the shape %s: correct the one or the other.",
		field, path, cmp.Or(strings.Join(a.shapes, " or "), "of plain text"))
}

// lacks names a value that should have been read by now.
func (a *answer) lacks(vars map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(a.format.read)) {
		if _, found := vars[name]; !found {
			return a.matchesNothing("read."+name, a.format.read[name])
		}
	}
	return nil
}

func (a *answer) readWhole(body io.Reader) error {
	data, err := io.ReadAll(body)
	if err != nil || len(data) == 0 {
		return err
	}
	return a.takeDocument(data)
}

func (a *answer) readLines(body io.Reader) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxDocument)
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if err := a.takeDocument(lines.Bytes()); err != nil {
			// A line is cut short when the stream breaks, and that is the cause to name.
			return cmp.Or(lines.Err(), err)
		}
	}
	return lines.Err()
}

func (a *answer) readEvents(body io.Reader) error {
	// Servers often leave the last event without its blank line, and its text must not be lost.
	ended := io.MultiReader(body, strings.NewReader("\n\n"))
	for event, err := range sse.Read(ended, &sse.ReadConfig{MaxEventSize: maxDocument}) {
		switch {
		case err != nil:
			return err
		case event.Type == "error":
			return a.brokeOff([]byte(event.Data))
		case event.Data == "[DONE]":
			return nil
		case event.Type == "ping", event.Data == "":
			continue
		}
		// Events that are not JSON are keep-alives and markers, unless all the answer is plain text.
		document, _ := payload.Decode([]byte(event.Data))
		if err := a.take([]byte(event.Data), document); err != nil {
			return err
		}
	}
	return nil
}

func (a *answer) brokeOff(said []byte) error {
	return result.Fail(result.ReasonTargetRefused, "The target's stream ended in the error %q: see its logs.", a.excerpt(said))
}

func (a *answer) takeDocument(data []byte) error {
	document, err := payload.Decode(data)
	if err != nil && a.format.reply != nil {
		return invalid("The target's reply is picked from JSON, but what came back is %q: correct the target's url or stream, or remove its reply.", a.excerpt(data))
	}
	return a.take(data, document)
}

// take adds a response, or a piece of one, whose document is nil if it is not JSON.
func (a *answer) take(data []byte, document any) error {
	if a.format.stream != "" && reportsError(document) {
		return a.brokeOff(data)
	}
	if a.format.reply == nil {
		if err := a.checkPlain(data, document); err != nil {
			return err
		}
		a.matched = true
		a.text.WriteString(strings.ToValidUTF8(string(data), "\uFFFD"))
	}
	if document != nil {
		a.pick(document)
	}
	if a.text.Len() > MaxReply || a.contextSize > MaxReply {
		return TooLong()
	}
	return nil
}

// checkPlain refuses to take for the answer what plainly is none, and would pass any test of what it must not say.
func (a *answer) checkPlain(data []byte, document any) error {
	switch fields, _ := document.(map[string]any); {
	case a.format.stream != "" && len(fields) > 0:
		return invalid("The target streams JSON of the shape %s: pick the text of each piece with reply.", payload.Shape(document))
	case a.format.stream == "" && webPage.Match(data):
		return invalid("The target answered with a web page: correct its url, or use a chat target.")
	default:
		return nil
	}
}

func reportsError(document any) bool {
	fields, _ := document.(map[string]any)
	switch cause := fields["error"].(type) {
	case string:
		return cause != ""
	case map[string]any:
		return len(cause) > 0
	case bool:
		return cause
	default:
		return fields["type"] == "error"
	}
}

func (a *answer) pick(document any) {
	for i, value := range matches(a.format.reply, document) {
		if i > 0 && a.format.stream == "" {
			a.text.WriteByte('\n')
		}
		a.matched = true
		a.text.WriteString(payload.Text(value))
	}
	for _, value := range matches(a.format.contexts, document) {
		passages, isList := value.([]any)
		if !isList {
			passages = []any{value}
		}
		for _, passage := range passages {
			a.addContext(payload.Text(passage))
		}
	}
	for name, path := range a.format.read {
		if values := matches(path, document); len(values) > 0 {
			a.vars[name] = values[0]
		}
	}
	if len(a.shapes) < maxShapes {
		if shape := payload.Shape(document); !slices.Contains(a.shapes, shape) {
			a.shapes = append(a.shapes, shape)
		}
	}
}

// addContext keeps a passage once, since some streams repeat their sources in every piece.
func (a *answer) addContext(passage string) {
	if a.contextSize <= MaxReply && strings.TrimSpace(passage) != "" && !slices.Contains(a.contexts, passage) {
		// The overhead bounds the number of passages, too.
		const overhead = 64
		a.contexts, a.contextSize = append(a.contexts, passage), a.contextSize+len(passage)+overhead
	}
}

// matches returns what a path picks, but for nulls.
func matches(path *payload.Path, document any) []any {
	if path == nil {
		return nil
	}
	return slices.DeleteFunc(path.Select(document), func(value any) bool { return value == nil })
}
