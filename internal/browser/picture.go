package browser

import (
	"context"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/page"

	api "assay.dev/assay/api/v1alpha1"
	"assay.dev/assay/internal/browser/devtools"
	"assay.dev/assay/internal/result"
)

// maxTakes bounds the tries at a picture of a page that will not hold still.
const maxTakes = 5

var asJPEG = page.CaptureScreenshotParams{Format: "jpeg", Quality: new(int64(60)), OptimizeForSpeed: new(true)}

// Marks are the places of the element that was last looked for, in the pictures from before and
// after. Either is nil if the element is not in it.
type Marks struct{ Before, After *result.Mark }

// Picture is a JPEG of the viewport, with secrets masked and no caret, that Chrome may still be making.
type Picture struct {
	Marks Marks

	// done is closed once the rest is set.
	done chan struct{}
	data []byte
	err  error
	// content identifies what it shows. It is empty if the page may look different all the same.
	content string
	// plain says that the page was one still document with nothing to mask.
	plain bool
}

// JPEG waits for the picture.
func (p *Picture) JPEG() ([]byte, error) {
	<-p.done
	return p.data, p.err
}

// Picture starts a picture of the page as it is, calm or not. The session can search the page while
// Chrome makes it, and sends no input until it is made.
func (s *Session) Picture(ctx context.Context) *Picture {
	last, early := s.lastPicture(), s.early.take()
	p := &Picture{Marks: Marks{Before: s.markBefore}, done: make(chan struct{})}
	s.picture = p
	looked := make(chan struct{})
	var once sync.Once
	release := func(box *result.Mark) { once.Do(func() { p.Marks.After = box; close(looked) }) }
	go func() {
		defer close(p.done)
		defer release(nil)
		p.data, p.err = s.capture(ctx, false, func(seen []answer[exposure]) ([]byte, error) {
			release(seen[0].Value.Box)
			return s.takeJPEG(ctx, seen, p, last, early.take())
		})
	}()
	// The next search would make the page forget the element to be marked.
	<-looked
	return p
}

// lastPicture waits until Chrome has made it. Before the first, it is an empty one.
func (s *Session) lastPicture() *Picture {
	if s.picture == nil {
		return &Picture{plain: true}
	}
	<-s.picture.done
	return s.picture
}

// takeJPEG makes do with the last picture, or with an early shot, if that shows the page as it was seen.
func (s *Session) takeJPEG(ctx context.Context, seen []answer[exposure], p, last *Picture, early earlyShot) ([]byte, error) {
	var content string
	if !slices.ContainsFunc(seen, func(got answer[exposure]) bool { return got.Value.Live }) {
		content = revisionsOf(seen, func(one exposure) any { return []any{one.Revision, one.Texts} })
	}
	if content != "" && content == last.content {
		p.content, p.plain = content, last.plain
		return last.data, nil
	}
	if err := s.maskSecrets(ctx, seen); err != nil {
		return nil, err
	}
	p.plain = content != "" && len(seen) == 1 && !seen[0].Value.Masked
	shot := early.shot
	if !p.plain || !early.shows(ctx, s, seen[0]) {
		shot = devtools.Send(seen[0].from.session, page.CaptureScreenshot, asJPEG)
	}
	data, unchanged, err := s.develop(ctx, seen, shot)
	if unchanged {
		p.content = content
	}
	return data, err
}

// StablePNG returns a picture of the settled viewport that is the same whenever the page is:
// animations are stopped, and secrets and everything that matches masks are covered.
func (s *Session) StablePNG(ctx context.Context, masks []api.Target) ([]byte, error) {
	if err := s.Settle(ctx); err != nil {
		return nil, err
	}
	queries := []query{}
	for _, mask := range masks {
		queries = append(queries, query{mask.Element, toSee})
	}
	take := func(seen []answer[exposure]) ([]byte, error) {
		if err := s.maskSecrets(ctx, seen); err != nil {
			return nil, err
		}
		objections, err := askAll[string](ctx, s, "freeze", queries)
		if err != nil {
			return nil, err
		}
		if objections[0].Value != "" {
			return nil, s.invalid(objections[0].Value)
		}
		data, _, err := s.develop(ctx, seen, devtools.Send(seen[0].from.session, page.CaptureScreenshot, page.CaptureScreenshotParams{Format: "png"}))
		return data, err
	}
	s.lastPicture()
	var last []byte
	for range maxTakes {
		taken, err := s.capture(ctx, true, take)
		if err != nil || slices.Equal(taken, last) {
			return taken, err
		}
		last = taken
	}
	return last, nil
}

// capture looks at what the page exposes and calls take, again if that gives no data since a secret
// came into view meanwhile. Unlike a step, it works after a fault.
func (s *Session) capture(ctx context.Context, freezes bool, take func([]answer[exposure]) ([]byte, error)) ([]byte, error) {
	once := func() ([]byte, error) {
		seen, err := askAll[exposure](ctx, s, "exposedTexts", nil)
		if err != nil {
			return nil, err
		}
		defer unmask(seen, freezes)
		return take(seen)
	}
	for range maxTakes {
		if !locked(s, s.navigating) {
			if data, err := once(); done(err) != nil || data != nil {
				return data, err
			}
		}
		if err := pause(ctx, nil, recheck); err != nil {
			return nil, err
		}
	}
	return nil, result.Fail(result.ReasonStepFailed, "The page changes too fast for a picture in which its secrets are masked.")
}

// develop waits for a shot, and returns no data if it may show a secret. It gives up early, since
// Chrome may never answer for a document that was replaced meanwhile.
func (s *Session) develop(ctx context.Context, seen []answer[exposure], shot devtools.Reply[page.CaptureScreenshotResult]) (data []byte, unchanged bool, err error) {
	limited, cancel := context.WithTimeout(ctx, answerGrace)
	defer cancel()
	taken, err := await(limited, s, shot)
	if ctx.Err() == nil && limited.Err() != nil {
		return nil, false, result.Fail(result.ReasonStepFailed, "The page was not drawn in time for a picture.")
	}
	if err != nil {
		return nil, false, err
	}
	after, err := askAll[int](ctx, s, "revision", nil)
	if err != nil {
		return nil, false, err
	}
	if revisionsOf(after, func(revision int) any { return revision }) == revisionsOf(seen, func(one exposure) any { return one.Revision }) {
		return taken.Data, true, nil
	}
	data, err = s.unlessExposed(ctx, taken.Data)
	return data, false, err
}
