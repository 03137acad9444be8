// The screens that the service may offer. Each is screens/NAME.js with screens/NAME.css.

const SCREENS = [
  { name: "explore", label: "Explore", purpose: "Open an item to see what is like it, and why. Search, filter and tune." },
  { name: "for-you", label: "For you", purpose: "Pick some that you like, or bring your ratings, and get a list of your own." },
  { name: "review", label: "Review", purpose: "See pairs that may be the same thing side by side, say yes or no, and download the result." },
  { name: "map", label: "Map", purpose: "See the topics of the whole collection, and open any item from there." },
];

export const offered = (facts) => SCREENS.filter(({ name }) => facts.screens.includes(name));

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
