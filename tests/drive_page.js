// Appended to a heap page, this presses the keys that follow # in its address. After each it notes
// what the page shows, and it leaves the notes as JSON in #driven.
"use strict";
{
  const text = (id) => document.getElementById(id).textContent;
  const countColour = (canvas, colour) => {
    const image = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Uint32Array(image.data.buffer).filter((pixel) => pixel === colour).length;
  };
  const notes = [], pen = document.getElementById("heap").getContext("2d");
  for (const key of ["", ...decodeURIComponent(location.hash.slice(1)).split(",")]) {
    const start = key ? performance.now() : 0;
    document.dispatchEvent(new KeyboardEvent("keydown", {key}));
    pen.getImageData(0, 0, 1, 1); // waits until the drawing is done
    const ms = performance.now() - start, chosen = document.querySelector(".chosen");
    notes.push({
      payload: countColour(document.getElementById("heap"), 0xffb27200),
      ms,
      status: text("status"),
      range: text("range"),
      title: text("title"),
      stores: text("stores"),
      line: chosen && chosen.textContent,
      intruders: document.querySelectorAll("img").length,
    });
  }
  const driven = document.body.appendChild(document.createElement("div"));
  driven.id = "driven";
  driven.textContent = encodeURIComponent(JSON.stringify(notes));
}
