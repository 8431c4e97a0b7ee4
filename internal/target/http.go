package target

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	api "assay.dev/assay/api/v1alpha1"
	"assay.dev/assay/internal/pace"
	"assay.dev/assay/internal/payload"
	"assay.dev/assay/internal/result"
	"assay.dev/assay/internal/secret"
)

const (
	maxAttempts = 6
	firstWait   = 500 * time.Millisecond
)

// endpoint is a target that takes one HTTP request per message.
type endpoint struct {
	Config
	method, address string
	// body is the decoded template, or nil.
	body any
	// system is a template for the first message of the history, or empty.
	system string
	format format
	gate   pace.Gate
}

// NewHTTP returns the target for an endpoint that takes and returns JSON of any shape.
func NewHTTP(config Config, spec *api.HTTPAssistant) (Target, error) {
	e := &endpoint{Config: config, method: cmp.Or(spec.Method, http.MethodPost), address: string(spec.URL)}
	var err error
	if e.format, err = formatOf(spec); err != nil {
		return nil, err
	}
	if spec.Body != nil {
		if e.body, err = payload.Decode(spec.Body.Raw); err != nil {
			return nil, result.Error(result.ReasonInvalidSpec, "The target's body is not JSON (%v): correct it.", err)
		}
	}
	return e, nil
}

// NewOpenAI returns the target for a chat-completions endpoint.
func NewOpenAI(config Config, spec *api.OpenAIAssistant) (Target, error) {
	const route = "/chat/completions"
	path, query, hasQuery := strings.Cut(string(spec.URL), "?")
	address := strings.TrimSuffix(strings.TrimRight(path, "/"), route) + route
	if hasQuery {
		address += "?" + query
	}
	body := map[string]any{"messages": "{{messages}}"}
	if spec.Model != "" {
		body["model"] = spec.Model
	}
	// A refusal is an answer too, and some servers stream unasked.
	format, err := formatOf(&api.HTTPAssistant{Reply: "$.choices[0]['message','delta']['content','refusal']"})
	if err != nil {
		return nil, err
	}
	return &endpoint{Config: config, method: http.MethodPost, address: address, body: body, system: spec.System, format: format}, nil
}

func (e *endpoint) Open(_ context.Context, row map[string]string) (Conversation, error) {
	return &exchange{endpoint: e, client: e.Fence.Client(), id: uuid.NewString(), row: row, vars: map[string]any{}}, nil
}

// exchange is a conversation with an endpoint.
type exchange struct {
	*endpoint
	// client keeps the conversation's cookies.
	client  *http.Client
	id      string
	row     map[string]string
	vars    map[string]any
	history []any
	// unread is why a value that read names is missing, which matters only if there is a next turn.
	unread error
}

func turn(role, content string) any { return map[string]any{"role": role, "content": content} }

func (x *exchange) Close() {}

func (x *exchange) Send(ctx context.Context, message string) (Reply, error) {
	if x.unread != nil {
		return Reply{}, x.redacted(x.unread)
	}
	got, err := Persist(ctx, &x.gate, func() (*answer, error) { return x.try(ctx, message) })
	var reply Reply
	if got != nil {
		reply = Reply{Text: got.text.String(), Contexts: got.contexts, Latency: got.latency}
	}
	if ctx.Err() != nil {
		return reply, ctx.Err()
	}
	if err != nil {
		return reply, x.redacted(err)
	}
	x.history = append(x.history, turn("user", message), turn("assistant", reply.Text))
	maps.Copy(x.vars, got.vars)
	x.unread = got.lacks(x.vars)
	return reply, nil
}

func (x *exchange) redacted(err error) error {
	verdict := result.Of(err)
	verdict.Message = x.Secrets.Redact(verdict.Message)
	return verdict
}

// RateLimited is the status 429, with the response's headers.
type RateLimited struct{ Header http.Header }

func (RateLimited) Error() string { return http.StatusText(http.StatusTooManyRequests) }

// Persist sends a request again while it is turned away for a rate limit, and for no other cause:
// any other request may have taken effect.
func Persist[T any](ctx context.Context, gate *pace.Gate, try func() (*T, error)) (*T, error) {
	for attempt := 1; ; attempt++ {
		pass, err := gate.Enter(ctx)
		if err != nil {
			return nil, err
		}
		got, err := try()
		limited, isLimited := errors.AsType[RateLimited](err)
		if !isLimited {
			pass.Done()
			return got, err
		}
		wait, asked := pace.RetryAfter(limited.Header)
		if !asked {
			wait = firstWait << (attempt - 1)
		}
		if attempt == maxAttempts || !pace.WorthWaiting(ctx, wait) {
			pass.Done()
			return nil, result.Transient(result.ReasonTargetRateLimited,
				"The target keeps answering 429 Too Many Requests: raise its rate limit for tests, or send it fewer at once.")
		}
		pass.Limited(wait)
	}
}

func (x *exchange) try(ctx context.Context, message string) (*answer, error) {
	ctx, cancel := context.WithTimeout(ctx, x.Timeout)
	defer cancel()
	request, err := x.request(ctx, message)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	got, err := x.receive(request)
	switch {
	case err == nil:
		got.latency = time.Since(start)
		return got, nil
	case ctx.Err() != nil:
		return got, TooSlow(x.Timeout)
	default:
		return got, err
	}
}

func (x *exchange) receive(request *http.Request) (*answer, error) {
	response, err := x.client.Do(request)
	if err != nil {
		if _, decided := errors.AsType[result.Verdict](err); !decided {
			// Such as a redirect to what is no address.
			return nil, result.Fail(result.ReasonTargetReplyInvalid, "The target's response cannot be followed (%v): correct it.", errors.Unwrap(err))
		}
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusTooManyRequests {
		return nil, RateLimited{response.Header}
	}
	if last := response.Request; last.Method != request.Method {
		return nil, result.Fail(result.ReasonTargetRefused,
			"The target redirected to %s, which loses the message: use the final address, or check the credentials in config.headers.", last.URL.Path)
	}
	got := &answer{format: x.format, redact: x.Secrets.Redact, vars: map[string]any{}}
	return got, got.read(response)
}

func (x *exchange) request(ctx context.Context, message string) (*http.Request, error) {
	messages := append(slices.Clip(x.history), turn("user", message))
	filler := payload.Filler{Secrets: x.Secrets, Scope: secret.Scope{RunID: x.RunID}}
	filler.Lookup = func(name string) (any, bool) { return x.lookup(name, message, messages) }
	address, err := filler.URL(x.BaseURL, x.address)
	if err != nil {
		return nil, err
	}
	filler.Scope.Host = address.Hostname()
	if x.system != "" {
		system, err := filler.Text(x.system)
		if err != nil {
			return nil, err
		}
		messages = slices.Insert(messages, 0, turn("system", system))
	}
	request, err := x.withBody(ctx, address, filler)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", cmp.Or(streamTypes[x.format.stream], "application/json")+", */*;q=0.8")
	return request, filler.Headers(request.Header, x.Headers)
}

func (x *exchange) withBody(ctx context.Context, address *url.URL, filler payload.Filler) (*http.Request, error) {
	var body io.Reader
	if x.body != nil {
		filled, err := filler.JSON(x.body)
		if err != nil {
			return nil, err
		}
		body = bytes.NewReader(payload.Encode(filled))
	}
	request, err := http.NewRequestWithContext(ctx, x.method, address.String(), body)
	if err == nil && body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return request, err
}

func (x *exchange) lookup(name, message string, messages []any) (any, bool) {
	switch space, key, _ := strings.Cut(name, "."); {
	case name == "input":
		return message, true
	case name == "messages":
		return messages, true
	case name == "conversation.id":
		return x.id, true
	case space == "row":
		value, found := x.row[key]
		return value, found
	case space == secret.SpaceVars && x.format.read[key] != nil:
		if value, found := x.vars[key]; found {
			return value, true
		}
		return payload.Absent{}, true
	default:
		return nil, false
	}
}
