import { get, may, post, query } from '../api.js';
import { button } from '../actions.js';
import { pager } from '../paging.js';
import { badge, code, html, none, number, table, url } from '../parts.js';

function stateOf({ paused, consumer, consumers, waitingFor }) {
  if (paused && (consumer !== 'none' || !consumers)) {
    return 'paused';
  }
  if (consumers === 0 || consumers === null) {
    return consumers === 0 && consumer === 'none' ? 'no consumer' : waitingFor ? 'stopped' : 'starting';
  }
  return waitingFor ? 'stopped' : 'running';
}

const toggle = ({ name, paused, consumer, consumers }) => button(paused ? 'Resume' : 'Pause', async () => {
  if (!paused && consumer === 'none' && consumers) {
    throw new Error(`Waybill cannot pause the consumer of ${name}, which is a plain AMQP client. Stop that program itself.`);
  }
  await post(`queues/${paused ? 'resume' : 'pause'}?${query({ queue: name })}`);
  return paused ? `Resumed ${name} on every instance.`
    : consumer === 'none' ? `${name} has no listener or webhook now. One that starts will wait; Waybill cannot pause a plain AMQP client.` : `Paused ${name} on every instance.`;
});

export default {
  title: 'Queues',
  about: 'Waiting messages are on RabbitMQ, or in Redis under their ordering key until they are finished. Held ones have been taken by an instance of Waybill, and are not finished yet.',
  needs: 'read',
  load: ({ cursor }) => get('queues', { cursor }),
  render: ({ items, next }, fields) => html`<section>${items.length ? table(items, queue => queue.name, {
    Queue: queue => html`${code(queue.name)} ${queue.adopted ? badge('adopted') : ''}`,
    State: queue => html`${badge(stateOf(queue))} ${queue.waitingFor && !queue.paused ? html`<span class="failure">It waits for ${queue.waitingFor}</span>` : ''}`,
    Consumer: ({ consumer, consumers }) => consumer === 'none' && consumers ? 'plain AMQP client' : consumer,
    Waiting: queue => number(queue.waiting),
    Held: queue => number(queue.held),
    Retrying: queue => number(queue.retrying),
    'Blocked keys': items.some(queue => queue.ordered) && (queue => queue.ordered ? html`<a href=${url('blocked-keys', { queue: queue.name })}>${number(queue.blockedKeys)}</a>` : '–'),
    'Dead letters': queue => html`<a href=${url('dead-letters', { queue: queue.name })}>${number(queue.deadLetters)}</a>
      ${queue.deadLetterExchange === null ? '' : html`<span class="failure">Rejections go to ${code(queue.deadLetterExchange)}</span>`}`,
    Actions: may('operate') && toggle,
  }) : none('No queue is configured under waybill.queues, or adopted.', 'queues')}${pager('queues', fields, { items, next })}</section>`,
};
