// This question may have come as "the next one", or as the reply to a refused answer.
// Under its own address, Back and reload fetch the same question, and send nothing again.
history.replaceState(history.state, "", document.querySelector("link[rel=canonical]").href);
