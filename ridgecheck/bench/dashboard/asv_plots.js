$.plot.plugins.push({
  // Thumbnails draw lines only, so with one commit they would be blank.
  options: { series: { points: { show: true } }, yaxis: { autoscaleMargin: 0.15 } },
  // The sizes span three decades, so a linear axis would pile most of them up at zero.
  init: (plot) => plot.hooks.processOptions.push((_, options) => {
    const axis = options.xaxes[0];
    if (axis.axisLabel !== "n" && axis.axisLabel !== "p") return;
    axis.transform = Math.log;
    axis.inverseTransform = Math.exp;
    axis.ticks = () => {
      const sizes = plot.getData().flatMap((series) => series.data.map((point) => point[0]));
      return [...new Set(sizes)].map((size) => [size, size.toLocaleString("en")]);
    };
  }),
});
