// Bench races allfs against its peers and prints the median ratios as a
// Markdown table. Run it with `make bench`, on an idle machine.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

func main() {
	log.SetFlags(0)
	dir := flag.String("dir", ".cache/bench", "the `directory` that prepare.sh filled")
	binary := flag.String("allfs", "bin/allfs", "the `binary` to measure")
	only := flag.String("only", "", "run only the work that matches this `regexp`")
	runs := flag.Int("runs", 7, "timed runs of each side")
	chart := flag.String("chart", "", "write a chart to this SVG `file`")
	flag.Parse()
	if err := bench(*dir, *binary, *only, *chart, max(*runs, 1)); err != nil {
		log.Fatal(err)
	}
}

func bench(dir, binary, only, chart string, runs int) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	if binary, err = filepath.Abs(binary); err != nil {
		return err
	}
	fmt.Print(tableHeader)
	var results []result
	for _, r := range races {
		if !wanted.MatchString(r.work) {
			continue
		}
		res, err := r.run(dir, binary, runs)
		if err != nil {
			return fmt.Errorf("%s: %w", r.work, err)
		}
		fmt.Println(res.row())
		results = append(results, res)
	}
	if chart == "" {
		return nil
	}
	return os.WriteFile(chart, drawChart(results), 0o644)
}

// result holds medians, but the most that any run took of memory.
type result struct {
	race
	ourTime, peerTime float64 // seconds
	ratio, low, high  float64 // of the runs, taken in pairs
	usage
}

// run alternates the sides, so that a slow minute hits both. A first pair of
// runs fills the page cache and does not count.
func (r race) run(dir, binary string, runs int) (result, error) {
	res := result{race: r}
	ours, err := newRunner(dir, binary, r.ours)
	if err != nil {
		return res, err
	}
	defer ours.close()
	peer, err := newRunner(dir, binary, r.peer)
	if err != nil {
		return res, err
	}
	defer peer.close()

	var ourTimes, peerTimes, ratios []float64
	for i := range runs + 1 {
		a, err := ours.run()
		if err != nil {
			return res, err
		}
		b, err := peer.run()
		if err != nil {
			return res, err
		}
		if a.answer != b.answer || a.answer == "" {
			return res, fmt.Errorf("allfs answers %q, and the peer %q", a.answer, b.answer)
		}
		a.memory = max(a.memory, res.memory)
		res.usage = a.usage
		if i > 0 {
			ourTimes, peerTimes, ratios = append(ourTimes, a.seconds), append(peerTimes, b.seconds), append(ratios, a.seconds/b.seconds)
		}
	}
	res.ourTime, res.peerTime = median(ourTimes), median(peerTimes)
	res.ratio, res.low, res.high = median(ratios), slices.Min(ratios), slices.Max(ratios)
	return res, nil
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
