// Wine 8 fails to connect a socket that has keep-alive set. Nothing else of the product is changed for it.
import { Socket } from "node:net";

Socket.prototype.setKeepAlive = function () {
  return this;
};
