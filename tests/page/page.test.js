// One process runs them all, so that they share the browsers.
import "./views.js";
import "./files.js";
import "./comfort.js";
