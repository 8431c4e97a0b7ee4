package steps_test

import (
	"bytes"
	"fmt"
	"image/color"
	"image/jpeg"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Each page turns a darker grey at every step, so a picture tells which step it is of.
var _ = DescribeTable("A step's picture shows neither the step before nor the one after", func(html string, step func(shade int) string) {
	const steps, paint = 12, `<script>const paint = (shade) => { document.body.style.background = "rgb(" + [shade, shade, shade] + ")" }</script><body>`
	shadeOf := func(number int) int { return 240 - 20*number }
	t := open(paint + html)
	var written []string
	for number := range steps {
		written = append(written, step(shadeOf(number)))
	}
	t.must(written...)
	for number, record := range t.records[1:] {
		picture, err := jpeg.Decode(bytes.NewReader(t.files[record.Screenshot]))
		Expect(err).NotTo(HaveOccurred())
		Expect(color.GrayModel.Convert(picture.At(1000, 700))).To(HaveField("Y", BeNumerically("~", shadeOf(number), 4)), "step %d", number+1)
	}
},
	Entry("when typing", `<input aria-label=Shade oninput="paint(value)">`, fillShade),
	Entry("when the page answers a little later", `<input aria-label=Shade oninput="setTimeout(() => paint(value), 30 + Number(value) / 20)">`, fillShade),
	Entry("when only a style sheet changes, a little later",
		`<input aria-label=Shade oninput="setTimeout(() => document.styleSheets[0].insertRule('body { background: rgb(' + [value, value, value] + ') }', document.styleSheets[0].cssRules.length), 30 + Number(value) / 20)"><style></style>`,
		fillShade),
	Entry("when each click loads a page", `<script>const shade = Number(location.search.slice(1) || 260); paint(shade); document.write('<a href="?' + (shade - 20) + '">Next</a>')</script>`,
		func(int) string { return `click: {name: Next}` }),
)

func fillShade(shade int) string { return fmt.Sprintf(`fill: {name: Shade, value: "%d"}`, shade) }
